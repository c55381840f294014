:- module(bt_test_page,
          [ run_page/0
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [append/3, last/2, member/2]).
:- use_module(library(readutil), [read_file_to_string/3]).
:- use_module('../../prolog/behavior_trees/core/library_path', [foreign_module/2]).
:- use_module(counts, [add_counts/3, complaints/1, print_counts/1]).
:- use_module(transcript, [transcript_fault/2]).

/** <module> Run the Prolog blocks of one page of the manual

The blocks are taken in order. One whose first line starts with `?- ` is a transcript. Any other
is loaded into module `user`, and must load without a warning. A page with the line
`<!-- needs the module NAME -->` is skipped if that foreign module was not built.
*/

%!  run_page is det.
%
%   Runs the page named on the command line.

run_page :-
    current_prolog_flag(argv, Argv),
    last(Argv, Page),
    read_file_to_string(Page, Text, [encoding(utf8)]),
    split_string(Text, "\n", "", Lines),
    blocks(Lines, 1, Blocks),
    (   missing_module(Lines, Module)
    ->  format("skipped the page, for want of the module ~w~n", [Module]),
        length(Blocks, Skipped),
        Counts = counts(0, 0, Skipped)
    ;   foldl(count_block(Page), Blocks, counts(0, 0, 0), Counts)
    ),
    print_counts(Counts),
    halt(0).

missing_module(Lines, Module) :-
    member(Line, Lines),
    string_concat("<!-- needs the module ", Rest, Line),
    atom_concat(Module, ' -->', Rest),
    \+ catch(foreign_module(Module, _), error(existence_error(_, _), _), fail).

blocks([], _, []).
blocks(["```prolog"|Lines], Number, [block(Number, Body)|Blocks]) :-
    !,
    once(append(Body, ["```"|Rest], Lines)),
    length(Body, Length),
    Next is Number + Length + 2,
    blocks(Rest, Next, Blocks).
blocks([_|Lines], Number, Blocks) :-
    Next is Number + 1,
    blocks(Lines, Next, Blocks).

count_block(Page, block(Number, Lines), Counts0, Counts) :-
    file_base_name(Page, Name),
    format(atom(Place), "~w:~d", [Name, Number]),
    (   block_fault(Place, Lines, Fault)
    ->  format("~N~w: ~w~n", [Place, Fault]),
        add_counts(counts(0, 1, 0), Counts0, Counts)
    ;   add_counts(counts(1, 0, 0), Counts0, Counts)
    ).

block_fault(_, Lines, Fault) :-
    Lines = [First|_],
    string_concat("?- ", _, First),
    !,
    transcript_fault(Lines, Fault).
block_fault(Place, Lines, "the block does not load cleanly") :-
    atomic_list_concat(Lines, '\n', Source),
    absolute_file_name(Place, File),
    complaints(Before),
    setup_call_cleanup(open_string(Source, Stream),
                       load_files(user:File, [stream(Stream)]),
                       close(Stream)),
    complaints(After),
    After > Before.
