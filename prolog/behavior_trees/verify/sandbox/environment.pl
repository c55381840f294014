:- module(bt_verify_environment,
          [ environment_solution/3,     % +Box, +Goal, -Writes
            mark/1                      % +Box
          ]).
:- use_module(library(lists), [reverse/2]).
:- use_module(box, [box_variables/2]).
:- use_module(store, [install_versions/2, present_versions/3]).

/** <module> The solutions of the option environment(Goal)

Each solution is one way in which the world can go, so it must not see what an earlier solution
changed. Yet within one solution a change must outlast backtracking, as it does in a forall/2.

The translated goal therefore calls mark/1 after each step. A mark is kept in a variable that
backtracking does undo. If a step finds a mark from before the latest solution, Prolog has gone back
for another one, and the facts are put back as that mark has them.
*/

%!  environment_solution(+Box, +Goal, -Writes:list(pair)) is nondet.
%
%   Goal is the `undoable` translation of the environment. On each solution the facts are as that
%   solution leaves them, and Writes has the `Key-Value` that it gave to blackboard_set/2.

environment_solution(Box, Goal, Writes) :-
    box_variables(Box, Variables),
    nb_set_dict(writes, Variables, []),
    new_mark(Box, Variables),
    call(Goal),
    mark(Box),
    variables{writes:Latest, solutions:Count0} :< Variables,
    reverse(Latest, Writes),
    Count is Count0 + 1,
    nb_set_dict(writes, Variables, []),
    nb_set_dict(solutions, Variables, Count).

%!  mark(+Box) is det.

mark(Box) :-
    b_getval('$bt_environment_mark', mark(Solutions, Versions, Writes)),
    box_variables(Box, Variables),
    get_dict(solutions, Variables, Count),
    (   Count \== Solutions
    ->  install_versions(Box, Versions),
        nb_set_dict(writes, Variables, Writes),
        b_setval('$bt_environment_mark', mark(Count, Versions, Writes))
    ;   get_dict(installed, Variables, Versions),
        get_dict(writes, Variables, Present),
        Present == Writes
    ->  true
    ;   new_mark(Box, Variables)
    ).

new_mark(Box, Variables) :-
    get_dict(writes, Variables, Writes),
    get_dict(solutions, Variables, Solutions),
    present_versions(Box, exact, Installed),
    duplicate_term(Installed, Versions),
    b_setval('$bt_environment_mark', mark(Solutions, Versions, Writes)).
