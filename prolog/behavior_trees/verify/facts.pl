:- module(bt_verify_facts,
          [ prepare_ticks/2,            % +Box, :Goals
            facts_number/2,             % +Box, -Number
            install_facts/2,            % +Box, +Number
            is_ever_changed/2,          % +Box, +Indicator
            environment_outcomes/3      % +Box, +Number, -Ways
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [append/3, list_to_set/2, member/2]).
:- use_module(foreign, [charge_search/1]).
:- use_module(queries, [query_part/2]).
:- use_module(references, [visited/3, watched_node/4]).
:- use_module(sandbox, [check_effects/1]).
:- use_module(sandbox/box,
              [ add_bytes/2, box_setting/2, box_variable/3, note/2, refuse_hook/2,
                set_box_variable/3, take_new_bytes/2
              ]).
:- use_module(sandbox/environment, [environment_solution/3]).
:- use_module(sandbox/store, [install_versions/2, present_versions/3, use_working_copy/2]).
:- use_module(sandbox/tables, [agent_is_replaced/1]).
:- use_module(sandbox/translate, [safe_goal/4]).
:- use_module(sandbox/versions, [canonical_version/4]).

/** <module> What Prolog does before and after each tick of a search with real hooks

The search knows each state of the facts by a number, which stands for one version of each
predicate. The first state is number 0. `cpp/swi/verify/fact_hooks.cpp` calls these.
*/

:- meta_predicate prepare_ticks(+, :).

:- public begin_tick/2, end_tick/6, watched_nodes/3, at_start/5.

%!  prepare_ticks(+Box, :Goals) is det.
%
%   Goals come from search_problem/5. They become three clauses, which list the inputs that are
%   true: the goals at the start of a tick, those at its end, and the queries.

prepare_ticks(Box, Module:Goals) :-
    dynamic([Box:'$facts'/2, Box:'$watched'/1, Box:'$answer'/3, Box:'$asks'/1]),
    facts_number(Box, 0),
    forall(member(When, [start, end, query]), add_questions(Box, Module, Goals, When)),
    forall(( member(_-query(_, Query), Goals), query_part(Query, visit(Reference, _)) ),
           assertz(Box:'$watched'(Reference))),
    forall(( member(_-query(_, Query), Goals), query_part(Query, goal(start, _)) ),
           assertz(Box:'$asks'(past))),
    (   box_setting(Box, environment(Goal))
    ->  safe_goal(Box, undoable, Goal, Safe),
        assertz(Box:('$environment' :- Safe))
    ;   true
    ).

add_questions(Box, Module, Goals, When) :-
    findall(Input-Query, ( member(Input-Goal, Goals), asked(Goal, When, Query) ), Queries),
    ( Queries == [] -> true ; assertz(Box:'$asks'(When)) ),
    Tick = tick(Box, Module, Visits, Before, After),
    foldl(question(Tick), Queries, true-Truths, Body-[]),
    assertz(Box:('$truths'(When, Visits, Before, After, Truths) :- Body)).

asked(goal(When, Goal), When, goal(end, Goal)).
asked(query(_, Query), query, Query).

question(Tick, Input-Query, Earlier-Truths,
         ( Earlier, ( \+ Test -> Truths = Rest ; Truths = [Input|Rest] ) )-Rest) :-
    test(Query, Tick, Test).

test(goal(end, Goal), tick(Box, Module, _, _, _), Test) =>
    safe_goal(Box, asking, Module:call(Goal), Test).
test(goal(start, Goal), tick(Box, Module, _, Before, After), Test) =>
    safe_goal(Box, asking_of_past, Module:call(Goal), Safe),
    Test = bt_verify_facts:at_start(Box, Before, After, Goal, Safe).
test(visit(Reference, Outcomes), tick(_, _, Visits, _, _), Test) =>
    Test = bt_verify_facts:visited(Reference, Outcomes, Visits).
test(Control, Tick, Test) =>
    Control =.. [Name|Operands],
    maplist(operand_test(Tick), Operands, Tests),
    Test =.. [Name|Tests].

operand_test(Tick, Operand, Test) :-
    test(Operand, Tick, Test).

at_start(Box, Before, After, Goal, Safe) :-
    install_facts(Box, Before),
    findall(Goal, Safe, Solutions),
    install_facts(Box, After),
    member(Goal, Solutions).

watched_nodes(Box, Model, Pairs) :-
    findall(Id-Description,
            ( Box:'$watched'(Reference),
              watched_node(Model, Reference, Id, Description),
              note(Box, matched(Reference))
            ),
            Pairs).

%!  facts_number(+Box, -Number:integer) is det.
%!  install_facts(+Box, +Number:integer) is det.
%
%   The number of the facts as they are now; and making them what that number stands for.

facts_number(Box, Number) :-
    present_versions(Box, any, Installed),
    box_setting(Box, states(Trie)),
    !,
    (   trie_lookup(Trie, Installed, Known)
    ->  Number = Known
    ;   new_facts(Box, Trie, Installed, Number)
    ).

new_facts(Box, Trie, Installed, Number) :-
    findall(Canonical,
            ( arg(Position, Installed, Version),
              canonical_version(Box, Position, Version, Canonical)
            ),
            Plain),
    compound_name_arguments(Versions, versions, Plain),
    (   trie_lookup(Trie, Versions, Number)
    ->  true
    ;   trie_property(Trie, value_count(Number)),
        assertz(Box:'$facts'(Number, Versions)),
        ignore(trie_insert(Trie, Versions, Number))
    ),
    ignore(trie_insert(Trie, Installed, Number)),
    length(Plain, Count),
    add_bytes(Box, 256 + 96 * Count).

install_facts(Box, Number) :-
    Box:'$facts'(Number, Versions),
    !,
    install_versions(Box, Versions),
    agent_is_replaced(Box).

%!  is_ever_changed(+Box, +Indicator) is semidet.
%
%   True if this one of the facts is not the same in all the states that have a number.

is_ever_changed(Box, Indicator) :-
    Box:'$fact'(Position, _, Indicator, _),
    Box:'$facts'(0, First),
    arg(Position, First, Version),
    Box:'$facts'(_, Versions),
    \+ arg(Position, Versions, Version),
    !.

%!  environment_outcomes(+Box, +Number:integer, -Ways:list) is det.
%
%   Ways has `way(Facts, Writes)` for each distinct solution of the environment from these facts.

environment_outcomes(Box, Number, Ways) :-
    by_facts(Box, Number, ways, solve_environment(Box, Number), Ways).

% What Goal gives is remembered for these facts, unless it has used more than them. A table may have
% done that for it earlier in the tick.
by_facts(Box, Number, Question, Goal, List) :-
    (   Box:'$answer'(Number, Question, Known)
    ->  List = Known
    ;   set_box_variable(Box, is_by_facts, true),
        call(Goal, List),
        (   box_variable(Box, is_by_facts, true),
            ( Question == ways ; box_variable(Box, has_tables, false) ),
            \+ box_setting(Box, draws(any))
        ->  assertz(Box:'$answer'(Number, Question, List)),
            length(List, Count),
            add_bytes(Box, 128 + 64 * Count)
        ;   true
        )
    ).

solve_environment(Box, Number, Ways) :-
    install_facts(Box, Number),
    findall(way(Facts, Writes),
            ( environment_solution(Box, Box:'$environment', Writes),
              check_effects(Box),
              facts_number(Box, Facts),
              keep_within_limits(Box)
            ),
            All),
    check_effects(Box),
    (   All == []
    ->  refuse_hook(Box, no_world)
    ;   list_to_set(All, Ways)
    ).

% The solutions may have no end.
keep_within_limits(Box) :-
    (   box_variable(Box, solutions, Count),
        Count mod 256 =:= 0
    ->  take_new_bytes(Box, Bytes),
        charge_search(Bytes)
    ;   true
    ).

begin_tick(Box, Before) :-
    ( unnumbered(Before) -> agent_is_replaced(Box) ; install_facts(Box, Before) ),
    (   Box:'$asks'(start)
    ->  truths(Box, start, Before, Truths),
        set_box_variable(Box, truths, Truths)
    ;   true
    ).

% Truths are the inputs that are true, and Bytes is the memory that has been taken since last time.
end_tick(Box, Before, Visits, After, Truths, Bytes) :-
    facts_after(Box, Before, After),
    truths(Box, end, After, AtEnd),
    Box:'$truths'(query, Visits, Before, After, OfQueries),
    box_variable(Box, truths, AtStart),
    append(OfQueries, AtEnd, Later),
    append(AtStart, Later, Truths),
    check_effects(Box),
    take_new_bytes(Box, Bytes).

% Random runs with draws(any) never compare two states. So once they have met many, a run goes on in
% the working copies, under a number that stands for whatever those hold.
facts_after(Box, Before, After) :-
    (   unnumbered(Before)
    ->  After = Before
    ;   facts_number(Box, Number),
        (   Number > 1000,
            box_setting(Box, draws(any)),
            \+ box_setting(Box, environment(_)),
            \+ Box:'$asks'(past)
        ->  use_working_copy(Box, _),
            unnumbered(After)
        ;   After = Number
        )
    ).

unnumbered(0x7fff_ffff).

truths(Box, When, Number, Truths) :-
    by_facts(Box, Number, When, Box:'$truths'(When, [], Number, Number), Truths).
