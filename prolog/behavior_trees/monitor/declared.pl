:- module(bt_monitor_declared, []).
:- use_module(library(apply), [foldl/4, foldl/6, include/3, maplist/3, maplist/4]).
:- use_module(library(error), [existence_error/2, must_be/2]).
:- use_module(library(lists), [append/2, append/3, max_list/2, member/2, nth0/3, reverse/2]).
:- use_module('../core/library_api', [declare/4, declare_symbol/3, scope_entry/3, throw_at/2]).
:- use_module('../verify/messages', [in_specification/3]).
:- use_module(hidden, [hidden_variables/4, no_hidden/2, over_own_state//3]).
:- use_module(members, [must_not_read_others/3]).
:- use_module(tables, [compiled_monitor/3, final_state/2]).

/** <module> The declaration monitor(Name, Spec), and the statement rearm(Name)

A declared monitor is made of ordinary variables and statements, on the side `monitor`. So whatever
saves, ticks, proves or exports a tree does the same for its monitors, without knowing of them.

  - `monitor(Name, Key)` is an array with the state of each table. The key changes with the
    specification, so an upgrade keeps the states just if they still mean the same.
  - Name is derived from that array.
  - The statements that move the states on follow the tree's `environment_update`.

The specification may name nodes, so it is compiled only when those have been typed. Until then
the two variables have holes.
*/

:- multifile
    bt_extension:declaration//3,
    bt_extension:statement/3,
    bt_extension:completed_model/2,
    bt_extension:check_open_hooks/2.

bt_extension:declaration(monitor(Name, _), Scope0, Scope) -->
    { Verdicts = [holds, pending, violated],
      foldl(declare_symbol, Verdicts, Scope0, Scope1),
      States = variable(Id, monitor(Name, _), monitor, persistent, _, [Start]),
      Verdict = variable(_, Name, monitor, derived, oneof(Verdicts), [IR]),
      start(Id, Start),
      verdict(Id, _, _, IR),
      declare(Name, variable(Verdict), Scope1, Scope)
    },
    [States, Verdict].

start(Id, fill(Id, integer, int(0))).

% The holes are for the tests of the tables after the first.
verdict(Id, MoreViolated, MoreHold, IR) :-
    is_final(violated, Id, 0, Violated),
    is_final(holds, Id, 0, Holds),
    IR = cases([ any([Violated|MoreViolated]), symbol(violated),
                 all([Holds|MoreHold]), symbol(holds),
                 symbol(pending)
               ]).

is_final(Verdict, Id, Position, equal(load(Id, int(Position)), int(State))) :-
    final_state(Verdict, State),
    !.

bt_extension:statement(rearm(Name), Scope, Start) :-
    must_be(atom, Name),
    (   scope_entry(Scope, Name, variable(variable(_, _, monitor, derived, _, [IR])))
    ->  verdict(Id, _, _, IR),
        start(Id, Start)
    ;   existence_error(monitor, Name)
    ).

bt_extension:completed_model(Model0, Model) :-
    model{variables:Declared, environment_update:Update0} :< Model0,
    include(subsumes_term(variable(_, _, monitor, persistent, _, _)), Declared, States),
    States \== [],
    maplist(compiled(Model0), States, Monitors),
    no_hidden(Model0, Hidden0),
    foldl(steps(Model0), States, Monitors, Steps, Hidden0, Hidden),
    hidden_variables(Hidden, Added, Noted, Goals),
    append(Declared, Added, Variables),
    append([Update0|Steps], Update),
    put_dict(model{variables:Variables, environment_update:Update, noted:Noted,
                   monitor_goals:Goals},
             Model0, Model).

bt_extension:check_open_hooks(Model, _) :-
    model{name:Name, monitor_goals:[_|_]} :< Model,
    throw_at(tree(Name), error(domain_error(verifiable, monitor), _)).

% Fills the holes of the declaration.
compiled(Model, variable(Id, monitor(Name, Key), _, _, Type, _), Monitor) :-
    declared_specification(Model, Name, Spec),
    compiled_monitor(Model, user:Spec, Monitor),
    Monitor = monitor(_, Key, _, _, Tables),
    maplist(last_state, Tables, Lasts),
    max_list(Lasts, Last),
    final_state(violated, First),
    !,
    positions(Tables, [0|Others]),
    length(Tables, Count),
    Type = array(Count, between(First, Last)),
    maplist(is_final(violated, Id), Others, MoreViolated),
    maplist(is_final(holds, Id), Others, MoreHold),
    get_dict(variables, Model, Variables),
    memberchk(variable(_, Name, monitor, derived, _, [IR]), Variables),
    verdict(Id, MoreViolated, MoreHold, IR).

declared_specification(Model, Name, Spec) :-
    get_dict(options, Model, OptionLists),
    append(OptionLists, Options),
    member(Option, Options),
    ( Option = blackboard(Declarations) ; Option = environment(Declarations) ),
    memberchk(monitor(Name, Spec), Declarations),
    !.

last_state(table(_, [Column|_]), Last) :-
    length(Column, Count),
    Last is Count - 1.

positions(List, Positions) :-
    findall(Position, nth0(Position, List, _), Positions).

steps(Model, variable(Id, _, _, _, _, _), Monitor, Steps, Hidden0, Hidden) :-
    Monitor = monitor(Spec, _, _, _, Tables),
    must_not_read_others(start, Model, Monitor),
    in_specification(Model, Spec, over_own_state(Id, Monitor, Tests, Hidden0, Hidden)),
    positions(Tables, Positions),
    maplist(step(Id, Tests), Tables, Positions, Steps).

step(Id, Tests, table(Atoms, Columns), Position, Step) :-
    State = load(Id, int(Position)),
    reverse(Atoms, HighestFirst),
    decisions(HighestFirst, Tests, State, Columns, Block),
    Step = cases([less(State, int(0))], [[], Block]).

% A decision tree, which asks only for the atoms that matter after the answers so far.
decisions([], _, State, [Column], Block) :-
    move(State, Column, Block).
decisions([Atom|Atoms], Tests, State, Columns, Block) :-
    length(Columns, Count),
    Half is Count // 2,
    length(IfFalse, Half),
    append(IfFalse, IfTrue, Columns),
    decisions(Atoms, Tests, State, IfTrue, Then),
    (   IfTrue == IfFalse
    ->  Block = Then
    ;   decisions(Atoms, Tests, State, IfFalse, Else),
        nth0(Atom, Tests, Test),
        (   Then == []
        ->  Block = [cases([not(Test)], [Else, []])]
        ;   Block = [cases([Test], [Then, Else])]
        )
    ).

move(State, Column, Block) :-
    State = load(Id, Position),
    (   positions(Column, Column)
    ->  Block = []
    ;   sort(Column, [Always])
    ->  Block = [assign(Id, integer, Position, [int(Always)])]
    ;   maplist(integer_ir, Column, IRs),
        Block = [assign(Id, integer, Position, [select(State, IRs)])]
    ).

integer_ir(N, int(N)).
