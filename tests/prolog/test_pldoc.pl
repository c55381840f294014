:- module(test_pldoc, []).
:- use_module(library(filesex), [directory_member/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(pldoc), [doc_collect/1]).
:- use_module(library(pldoc/doc_modes), [(mode)/2]).
:- use_module(library(plunit)).
:- use_module(support/programs, [checkout_file/2]).

/** <module> The PlDoc comments, as a user with a documentation server loads them

A comment that PlDoc cannot read is a warning, which fails this file.
*/

public_file(File) :-
    member(Folder, [prolog, 'prolog/behavior_trees']),
    checkout_file(Folder, Path),
    directory_member(Path, File, [extensions([pl])]).

:- doc_collect(true).
:- forall(public_file(File), use_module(File, [])).

is_documented(Name/Arity) :-
    functor(Head, Name, Arity),
    mode(_:Head, Determinism),
    Determinism \== unknown.

:- begin_tests(pldoc).

test(every_export_has_modes_and_determinism, Missing == []) :-
    findall(Export,
            ( public_file(File),
              module_property(Module, file(File)),
              module_property(Module, exports(Exports)),
              member(Export, Exports),
              \+ is_documented(Export)
            ),
            Missing).

:- end_tests(pldoc).
