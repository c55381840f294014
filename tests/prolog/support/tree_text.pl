:- module(tree_text,
          [ model_text/2,               % +Sections, -Text
            action/3,                   % +Name, +Statements, -Text
            action/4,                   % +Name, +Parts, +Statements, -Text
            with_file/4,                % +Text, +Options, -File, :Goal
            load_text/2,                % +Text, -Warnings
            load_model/1,               % +Sections
            replaced/4,                 % +Old, +New, +Text0, -Text
            worded/1                    % +Error
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(option), [option/3]).
:- use_module('../../../prolog/behavior_trees/behaverify', [load_behaverify/2]).

/** <module> Small .tree models, written by naming only the sections that matter

Text is a string, a list of texts, or `Format-Arguments`. The tree is always defined as `model`.
*/

:- meta_predicate with_file(+, +, -, 0).

section(configuration, "").
section(enumerations, "").
section(constants, "").
section(variables, "").
section(environment_update, "").
section(checks, "").
section(environment_checks, "").
section(actions, Text) :- action(act, "", Text).
section(sub_trees, "").
section(tree, "act {}").
section(tick_prerequisite, "True").
section(specifications, "").

%!  model_text(+Sections:list, -Text) is det.

model_text(Sections, Text) :-
    findall("~w { ~w }~n"-[Name, Body],
            ( section(Name, Default), part(Name, Sections, Default, Body) ),
            Lines),
    text(Lines, Text).

part(Name, Parts, Default, Text) :-
    Part =.. [Name, Given],
    option(Part, Parts, Default),
    text(Given, Text).

text(Format-Arguments, Text) :-
    !,
    maplist(text, Arguments, Texts),
    format(string(Text), Format, Texts).
text(List, Text) :-
    is_list(List),
    !,
    maplist(text, List, Texts),
    atomic_list_concat(Texts, Text).
text(Text, Text).

%!  action(+Name, +Statements, -Text) is det.
%!  action(+Name, +Parts:list, +Statements, -Text) is det.
%
%   An action that succeeds after Statements, unless they include a return statement.

action(Name, Statements, Text) :-
    action(Name, [], Statements, Text).

action(Name, Parts, Statements, Text) :-
    findall("~w { ~w } "-[Part, Body],
            ( member(Part, [arguments, local_variables, read_variables, write_variables,
                            initial_values]),
              part(Part, Parts, "", Body)
            ),
            Head),
    text(Statements, Update),
    (   sub_string(Update, _, _, _, "return_statement")
    ->  Return = ""
    ;   Return = "return_statement { result { success } }"
    ),
    text("action { ~w ~w update { ~w ~w } } "-[Name, Head, Update, Return], Text).

%!  with_file(+Text, +Options:list, -File, :Goal) is semidet.
%
%   Runs Goal while File holds Text. Options are those of open/4.

with_file(Text, Options, File, Goal) :-
    tmp_file(model, File),
    setup_call_cleanup(
        setup_call_cleanup(open(File, write, Out, [encoding(utf8)|Options]),
                           write(Out, Text),
                           close(Out)),
        once(Goal),
        delete_file(File)).

:- dynamic warned/1, listening/0.
:- multifile user:message_hook/3.

user:message_hook(behaverify(Warning, _), warning, _) :-
    listening,
    assertz(warned(Warning)).

%!  load_text(+Text, -Warnings:list) is det.
%!  load_model(+Sections:list) is det.

load_text(Text, Warnings) :-
    retractall(warned(_)),
    setup_call_cleanup(assertz(listening),
                       with_file(Text, [], File, load_behaverify(File, model)),
                       retractall(listening)),
    findall(Warning, warned(Warning), Warnings).

load_model(Sections) :-
    model_text(Sections, Text),
    load_text(Text, _).

%!  replaced(+Old:atom, +New:atom, +Text0, -Text:atom) is det.

replaced(Old, New, Text0, Text) :-
    atomic_list_concat(Parts, Old, Text0),
    atomic_list_concat(Parts, New, Text).

%!  worded(+Error) is semidet.
%
%   A message rule words Error, so that none of its terms shows.

worded(Error) :-
    phrase(prolog:translate_message(Error), Lines),
    with_output_to(string(Text), print_message_lines(current_output, '', Lines)),
    \+ sub_string(Text, _, _, _, "Unknown"),
    \+ sub_string(Text, _, _, _, "behaverify(").
