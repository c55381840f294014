:- module(test_layers, []).
:- use_module(library(filesex), [directory_member/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(pcre), [re_foldl/6]).
:- use_module(library(plunit)).
:- use_module(library(readutil), [read_file_to_string/3]).
:- use_module(library(yall)).

/** <module> The layers of docs/architecture.md, checked on the sources */

% File is relative to Folder, and Found is the first group of a match in it.
found(Folder, Pattern, File, Found) :-
    module_property(test_layers, file(Here)),
    absolute_file_name('../..'/Folder, Root, [relative_to(Here), file_type(directory)]),
    directory_member(Root, Path, [recursive(true), extensions([cpp, hpp, pl])]),
    atom_concat(Root, Below, Path),
    atom_concat(/, File, Below),
    read_file_to_string(Path, Text, [encoding(utf8)]),
    re_foldl([Match, Groups, [Group|Groups]]>>get_dict(1, Match, Group), Pattern, Text, [], All,
             [capture_type(atom), multiline(true)]),
    sort(All, Distinct),
    member(Found, Distinct).

% A library is its file and the folder of the same name.
top(File, Top) :-
    split_string(File, "/.", "", [First|_]),
    atom_string(Top, First).

may_include(Folder, Folder).
may_include(_, engine).
may_include(verify, logic).
may_include(measure, logic).
may_include(measure, verify).
may_include(swi, _).

% The libraries that build on another's modules.
may_use(smv, verify).
may_use(monitor, verify).
may_use(measure, verify).
may_use(measure, monitor).
may_use(verify, trace).
may_use(verify, draw).
may_use(monitor, trace).
may_use(behaverify, monitor).
may_use(draw, trace).
may_use(trace, draw).
may_use(viewer, trace).
may_use(viewer, draw).

:- begin_tests(cpp).

test(a_folder_includes_only_those_below_it, all(File-Other == [])) :-
    found(cpp, "^#include \"(\\w+)/", File, Other),
    top(File, Folder),
    \+ may_include(Folder, Other).

test(only_the_binding_sees_prolog, all(File == [])) :-
    found(cpp, "^#include <(SWI)", File, _),
    \+ top(File, swi).

test(four_files_call_the_c_interface, Files == Allowed) :-
    setof(File, Name^found(cpp/swi, "\\b(PL_[a-z_0-9]+)\\(", File, Name), Files),
    Allowed = [ 'prolog/blob.hpp', 'prolog/c_interface.cpp', 'prolog/c_interface.hpp',
                'prolog/patterns.cpp'
              ].

test(calls_of_prolog_are_listed, all(File == [])) :-
    found(cpp/swi, "\\b(const Callback \\w+\\(\"|PlCall\\(|PlQuery \\w+\\()", File, _),
    \+ file_base_name(File, 'callbacks.hpp').

test(the_core_calls_no_library, all(Module == [])) :-
    found(cpp/swi/prolog, "\"(bt_(?!core_)\\w+)\", \"", _, Module).

:- end_tests(cpp).

:- begin_tests(prolog).

test(a_library_uses_one_module_of_the_core, all(File-Part == [])) :-
    found(prolog/behavior_trees, "^[^%\\n]*\\b(core/\\w+|bt_core_\\w+:)(?!\\w*\\.pl)", File, Part),
    \+ top(File, core),
    Part \== 'core/library_api'.

test(the_core_uses_no_library, all(File-Other == [])) :-
    found(prolog/behavior_trees/core, "^:- \\w+\\('\\.\\./(\\w+)", File, Other),
    Other \== messages.

test(a_library_reaches_into_another_only_as_listed, all(File-Other == [])) :-
    found(prolog/behavior_trees, "^:- \\w+\\('?(?:\\.\\./)*(?!library|core)([a-z]+)/[a-z]", File,
          Other),
    top(File, Library),
    Library \== Other,
    exists_library(Other),
    \+ may_use(Library, Other).

test(and_never_past_its_exports, all(File-Other == [])) :-
    found(prolog/behavior_trees, "\\bbt_(?!extension)([a-z]+)\\w*:[a-z]", File, Other),
    \+ top(File, Other).

:- end_tests(prolog).

exists_library(Name) :-
    module_property(test_layers, file(Here)),
    absolute_file_name('../../prolog/behavior_trees'/Name, _,
                       [relative_to(Here), extensions([pl]), access(read), file_errors(fail)]).
