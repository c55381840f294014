:- module(bt_monitor_tables,
          [ compiled_monitor/3,         % +Model, :Spec, -Monitor
            formula_tables/3,           % +Formula, -Propositions, -Tables
            is_branching/1,             % +Spec
            final_state/2               % ?Verdict, ?State
          ]).
:- use_module(library(lists), [append/3, member/2, nth0/3]).
:- use_module('../core/library_api', [must_be_storable/1, term_fingerprint/2]).
:- use_module('../verify/formula', [normal_specification/2]).
:- use_module('../verify/lowering', [lower_specifications/4]).
:- use_module('../verify/messages', [in_specification/3]).
:- use_module('../verify/problem', [search_problem/5]).
:- use_module(foreign, [monitor_tables/2]).

/** <module> From a specification to the tables that every kind of monitor follows

The propositions and the automata are the model checker's own. A specification becomes one or more
deterministic automata: it is violated once any of them is, and holds once all do. Each is
`table(Atoms, Columns)`. Atoms are positions among the problem's tests, and their values are the
bits of a label, lowest first. Columns has a list for each label, with the next state for each
pending state. The pending states count from 0, which is the start.
*/

:- meta_predicate compiled_monitor(+, :, -).

:- public blame_specification/3.

%!  final_state(?Verdict, ?State:integer) is nondet.

final_state(holds, -1).
final_state(violated, -2).

%!  compiled_monitor(+Model, :Spec, -Monitor) is det.
%
%   Monitor is `monitor(Spec, Key, Problem, Goals, Tables)`. For Problem see search_problem/5, and
%   for Goals questions/2. The states of two monitors mean the same if their keys are equal.

compiled_monitor(Model, Module:Spec, monitor(Spec, Key, Problem, Goals, Tables)) :-
    must_be_storable(Spec),
    in_specification(Model, Spec, must_be_linear(Spec)),
    search_problem(Model, [Spec], Problem, _, Plain),
    findall(Input-(Module:Goal), member(Input-Goal, Plain), Goals),
    in_specification(Model, Spec, tables(Problem, Tables)),
    copy_term_nat(Spec, Numbered),
    numbervars(Numbered, 0, _),
    term_fingerprint(Numbered-Tables, Hash),
    Key is Hash mod 2**62,
    (   can_be_decided(Tables)
    ->  true
    ;   get_dict(name, Model, Tree),
        print_message(warning, behavior_trees(never_decided(Tree, Spec)))
    ).

%!  formula_tables(+Formula, -Propositions:list, -Tables:list) is det.
%
%   Tables are for an LTL formula outside any tree. Their atoms are positions in Propositions.

formula_tables(Formula, Propositions, Tables) :-
    normal_specification(ltl(Formula), Normal),
    lower_specifications([Normal], Specifications, Formulas, Propositions),
    findall(Test,
            ( nth0(Number, Propositions, Proposition), unknown_test(Proposition, Number, Test) ),
            Tests),
    tables(problem(Formulas, Specifications, Tests, []), Tables).

unknown_test(Constant, _, Test), memberchk(Constant, [true, false]) => Test = bool(Constant).
unknown_test(_, Number, Test) => Test = input(Number).

%!  is_branching(+Spec) is semidet.

is_branching(Spec) :-
    normal_specification(Spec, Normal),
    arg(1, Normal, ctl).

must_be_linear(Spec) :-
    (   is_branching(Spec)
    ->  throw(error(domain_error(linear_specification, Spec),
                    context(_, 'CTL speaks of all runs, and a monitor sees one')))
    ;   true
    ).

tables(Problem, Tables) :-
    (   monitor_tables(Problem, Tables)
    ->  true
    ;   throw(error(resource_error(monitor_transitions(1_048_576)),
                    context(_, 'narrow its bounds, or split it into several')))
    ).

can_be_decided(Tables) :-
    (   member(Table, Tables),
        can_give(violated, Table)
    ->  true
    ;   forall(member(Table, Tables), can_give(holds, Table))
    ).

can_give(Verdict, table(_, Columns)) :-
    final_state(Verdict, State),
    member(Column, Columns),
    memberchk(State, Column),
    !.

% Called from C++ when a proposition cannot be evaluated.
blame_specification(error(Formal, tree_context(Place, Details0)), Spec,
                    error(Formal, tree_context(Place, Details))) :-
    format(string(Where), "in the monitored specification ~W",
           [Spec, [quoted(true), spacing(next_argument), max_depth(12)]]),
    append(Details0, [message(Where)], Details).

:- multifile prolog:message//1.

prolog:message(behavior_trees(never_decided(Tree, Spec))) -->
    [ 'Tree ~p: a monitor of ~p will stay pending for ever'-[Tree, Spec], nl,
      '  no finite run decides it; a bound would, as in eventually(0, 100, P)' ].
