:- module(bt_behaverify_monitors,
          [ declare_monitors/3,         % +Monitors, +Scope, -Table
            monitor_step//5             % +Name, +Mode, +Reset, +Scope, -Answer
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3, maplist/4]).
:- use_module(library(lists), [append/2, nth0/3]).
:- use_module(library(prolog_code), [comma_list/2, semicolon_list/2]).
:- use_module(expressions, [expression/4]).
:- use_module(problems, [refuse/2]).
:- use_module(scope, [count_terms/3, name_table/2]).
:- use_module(store, [declare/3, temporary/2]).
:- autoload('../monitor/tables', [final_state/2, formula_tables/3]).

/** <module> BehaVerify's monitors

Unlike a declared monitor, one of these does not move once a tick, but whenever an action asks it,
and may be asked without moving. So each of its tables becomes a constant array and a variable for
the state, and a `monitor_statement` becomes statements on those.
*/

%!  declare_monitors(+Monitors:list, +Scope, -Table:dict) is det.

declare_monitors(Monitors, Scope, Table) :-
    maplist(monitor_entry(Scope), Monitors, Entries),
    name_table(Entries, Table).

monitor_entry(Scope, monitor(At, Name, Answers, Code), entry(Name, At, monitor(Answers, Parts))) :-
    expression(Code, formula, Scope.put(place, monitor), Formula),
    catch(formula_tables(Formula, Propositions, Tables),
          error(resource_error(monitor_transitions(Limit)), _),
          refuse(At, resource_error(monitor_transitions(Limit)))),
    foldl(declare_part(At, Name, Propositions, Scope), Tables, Parts, 1, _).

% The array has a row for each label, which starts with the two final states.
declare_part(At, Name, Propositions, Scope, table(Atoms, Columns), part(State, Next), N, After) :-
    After is N + 1,
    format(atom(State), '~w state ~d', [Name, N]),
    format(atom(Array), '~w moves ~d', [Name, N]),
    maplist(final_state, [violated, holds], [Violated, Holds]),
    maplist(with_finals(Violated, Holds), Columns, Rows),
    append(Rows, Moves),
    length(Moves, Size),
    count_terms(At, Size, Scope),
    Rows = [Row|_],
    length(Row, Width),
    Last is Violated + Width - 1,
    declare(Scope.store, bl, var(State, between(Violated, Last), 0)),
    declare(Scope.store, bl, const(Array, Moves)),
    Finals is -Violated,
    foldl(add_atom(Propositions), Atoms, (State + Finals)-Width, Index-_),
    Next = nth0(Index, Array).

with_finals(Violated, Holds, Column, [Violated, Holds|Column]).

add_atom(Propositions, Atom, Sum-Weight, (Sum + (Test -> Weight ; 0))-Double) :-
    nth0(Atom, Propositions, Test),
    Double is 2 * Weight.

%!  monitor_step(+Name:pair, +Mode, +Reset, +Scope, -Answer)// is det.
%
%   The statements take one step of the monitor on the present values, and keep, drop or reset its
%   state. Answer is then `answer(IsUnsafe, IsSafe, Codes)`, with the model's codes for unsafe, safe
%   and unknown.

monitor_step(Name-At, Mode, Reset, Scope, answer(IsUnsafe, IsSafe, Answers)) -->
    { (   get_dict(Name, Scope.monitors, monitor(Answers, Parts))
      ->  true
      ;   refuse(At, existence_error(behaverify(monitor), Name))
      )
    },
    foldl(look_ahead(Scope.store), Parts, Nexts),
    { maplist(is_final(violated), Nexts, Violations),
      semicolon_list(IsUnsafe, Violations),
      maplist(is_final(holds), Nexts, Successes),
      comma_list(IsSafe, Successes),
      maplist(assignment, Parts, Nexts, Moves),
      maplist(restart, Parts, Restarts),
      ( Mode == commit -> Otherwise = Moves ; Otherwise = [] )
    },
    (   { Reset == reset }
    ->  [Restarts]
    ;   { Reset == reset_on_failure }
    ->  [(IsUnsafe -> Restarts ; Otherwise)]
    ;   [Otherwise]
    ).

look_ahead(Store, part(_, Next), Name) -->
    { temporary(Store, Name) },
    [let(Name, Next)].

is_final(Verdict, Name, Name =:= State) :-
    once(final_state(Verdict, State)).

assignment(part(State, _), Value, State := Value).

restart(Part, Statement) :-
    assignment(Part, 0, Statement).
