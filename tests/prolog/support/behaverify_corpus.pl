:- module(behaverify_corpus,
          [ corpus_model/3,             % ?Name, -File, -Verdicts
            model_verdicts/2            % +File, -Verdicts
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(readutil), [read_file_to_string/3]).
:- use_module('../../../prolog/behavior_trees/behaverify', [load_behaverify/2]).
:- use_module('../../../prolog/behavior_trees/verify', [verify_all/2]).

/** <module> BehaVerify's own models, and verdicts as letters

A verdict is `T`, `F` or `?`, and those of a model are an atom with one letter a specification.
*/

%!  corpus_model(?Name:atom, -File:atom, -Verdicts:atom) is nondet.
%
%   The models under `BT_CORPUS`, with NuSMV's verdicts. There are none if it is not set.

corpus_model(Name, File, Verdicts) :-
    getenv('BT_CORPUS', Corpus),
    atom_concat(Corpus, '/behaverify/verdicts.tsv', Table),
    read_file_to_string(Table, Text, []),
    split_string(Text, "\n", "\r", [_Headings|Lines]),
    member(Line, Lines),
    atomic_list_concat([Name, Letters|_], '\t', Line),
    atomic_list_concat([Corpus, behaverify, Name], /, File),
    ( Letters == (-) -> Verdicts = '' ; Verdicts = Letters ).

%!  model_verdicts(+File, -Verdicts:atom) is det.
%
%   Loads File as the tree `model`, and checks it.

model_verdicts(File, Verdicts) :-
    load_behaverify(File, model),
    verify_all(model, Results),
    maplist(letter, Results, Letters),
    atomic_list_concat(Letters, Verdicts).

letter(holds, 'T').
letter(violated(_), 'F').
letter(unknown(_), ?).
