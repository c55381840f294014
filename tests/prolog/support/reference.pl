:- module(reference,
          [ reference_agent/4,          % +Root, +Options, :World, -Agent
            reference_tick/3,           % +Agent, +Time, -Status
            reference_halt/1,           % +Agent
            reference_reset/1           % +Agent
          ]).
:- reexport(reference_values, [reference_value/2]).
:- use_module(library(apply),
              [ exclude/3, foldl/4, foldl/5, include/3, maplist/2, maplist/3, maplist/4,
                partition/4
              ]).
:- use_module(library(lists), [append/3, member/2, nth1/3, selectchk/3]).
:- use_module(library(option), [option/3, select_option/4]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(solution_sequences), [distinct/2]).
:- use_module(reference_halting).
:- use_module(reference_scopes, [without_scopes/4]).
:- use_module(reference_values, [holds/1, value/2, assign/1]).

/** <module> The node language, read plainly

A slow interpreter, written from the description of the nodes and sharing no code with the pack.
The random-tree tests hold the engine to it. There is one agent at a time, and all that it does
outside itself is call(World, Request), where Request is one of

  - solution(C), which may succeed more than once
  - condition(C), action(A, IsFirstTick, Status), halt(A), score(Key, Score)
  - step(Node, Event, State0, State, Command), for a custom node
  - draw(Children, Child), for the choice of a random_selector
*/

:- meta_predicate reference_agent(+, +, 1, -).

:- dynamic
    now/1,
    trees/1,
    ran_with/2.                         % Id of a for_each, Condition-Child

%!  reference_agent(+Root, +Options, :World, -Agent) is det.
%
%   Options are those of define_tree/3, and trees(Pairs) for the Name-Root that may be inserted.
%   Trees that have variables, for `scope/2`, go in declaring_trees(Trees): see without_scopes/4.

reference_agent(Scoped, Given, World, Agent) :-
    selectchk(declaring_trees(Declaring), Given, Rest),
    !,
    without_scopes(Declaring, Scoped, Root, Private),
    select_option(blackboard(Own), Rest, Options, []),
    append(Own, Private, Declarations),
    reference_agent(Root, [blackboard(Declarations)|Options], World, Agent).
reference_agent(Root, Options, World, Agent) :-
    option(trees(Trees), Options, []),
    retractall(trees(_)),
    assertz(trees(Trees)),
    node(Trees, Root, Tree, root-1, _),
    Agent = agent(Tree, Options, World),
    set_time(0),
    forget(Agent).

% node(Id, Kind, Children, Variables), where Variables are those of the whole subtree.
node(Trees, insert(Name), Node, Id0, Id) :-
    !,
    once(( member(Tree, Trees), copy_term(Tree, Name-Root) )),
    node(Trees, Root, Node, Id0, Id).
node(Trees, named(_, Child), Node, Id0, Id) :-
    !,
    node(Trees, Child, Node, Id0, Id).
node(Trees, Term, node(Id0, Kind, Children, Variables), Id0, Id) :-
    once(kind(Term, Kind, Terms)),
    Id0 = Owner-Number,
    Next is Number + 1,
    Id1 = Owner-Next,
    foldl(node(Trees), Terms, Children, Id1, Id),
    term_variables(Kind-Children, Variables).

kind(sequence(Cs), chain(success, none), Cs).
kind(sequence(Memory, Cs), chain(success, Memory), Cs).
kind(selector(Cs), chain(failure, none), Cs).
kind(selector(Memory, Cs), chain(failure, Memory), Cs).
kind(parallel(Policy, Cs), parallel(Policy, none), Cs).
kind(parallel(Policy, Memory, Cs), parallel(Policy, Memory), Cs).
kind(preemptive_selector(Cs), preemptive_selector, Cs).
kind(random_selector(Cs), random_selector(Weights), Cs) :-
    findall(1, member(_, Cs), Weights).
kind(random_selector(Weights, Cs), random_selector(Weights), Cs).
kind(utility_selector(Keys, Cs), ranked(Keys, plain), Cs).
kind(preemptive_utility_selector(Keys, Cs), ranked(Keys, preemptive), Cs).
kind(with(Q, C), with(Q), [C]).
kind(for_some(Q, C), for_some(Q), [C]).
kind(for_each(Q, C), for_each(Q), [C]).
kind(on_halt(CleanUp, C), on_halt, [CleanUp, C]).
kind(call_tree(Plan), call_tree(Plan), []).
kind(if_then_else(Test, Then, Else), if_then_else, [Test, Then, Else]).
kind(custom(Node, Cs), custom(Node), Cs).
kind(inverter(C), rename([success-failure, failure-success]), [C]).
kind(x_is_y(X, Y, C), rename([X-Y]), [C]).
kind(repeat(N, C), loop(success, N, at_once), [C]).
kind(repeat(N, per_tick, C), loop(success, N, per_tick), [C]).
kind(retry(N, C), loop(failure, N, at_once), [C]).
kind(retry(N, per_tick, C), loop(failure, N, per_tick), [C]).
kind(one_shot(success_only, C), one_shot([success]), [C]).
kind(one_shot(failure_only, C), one_shot([failure]), [C]).
kind(one_shot(success_failure, C), one_shot([success, failure]), [C]).
kind(timeout(Seconds, C), timeout(Seconds), [C]).
kind(delay(Seconds, C), delay(Seconds), [C]).
kind(cooldown(Seconds, C), cooldown(Seconds), [C]).
kind(environment_check(Test), check(Test), []).
kind(update(Statements), update(Statements, success), []).
kind(Alias, rename([X-Y]), [C]) :-
    Alias =.. [Name, C],
    atomic_list_concat([X, is, Y], '_', Name).
kind(Leaf, Leaf, []).

%!  reference_tick(+Agent, +Time, -Status) is det.

reference_tick(agent(Tree0, Options, World), Time, Status) :-
    copy_term(Tree0, Tree),
    set_time(Time),
    sweep_on_error(World, Tree, ( tick_clean_ups(World, Tree), tick_apart(World, Tree, Status) )),
    option(environment_update(Statements), Options, []),
    maplist(assign, Statements).

set_time(Time) :-
    retractall(now(_)),
    assertz(now(Time)).

reference_halting:tick_apart(World, Node, Status) :-
    tick_apart(World, Node, Status).

tick_apart(World, Node, Status) :-
    now(Time),
    tick(tick(World, Time, []), Node, Status).

%!  reference_halt(+Agent) is det.

reference_halt(agent(Tree, _, World)) :-
    sweep_on_error(World, Tree, halt(World, Tree)).

%!  reference_reset(+Agent) is det.

reference_reset(Agent) :-
    Agent = agent(Tree, _, World),
    call_cleanup(sweep_on_error(World, Tree, ( halt(World, Tree), halt_clean_ups(World, Tree) )),
                 forget(Agent)).

forget(agent(_, Options, _)) :-
    retractall(running(_)),
    retractall(stopping(_)),
    retractall(memory(_, _, _)),
    retractall(reference_value(_, _)),
    forall(( member(Scope, [blackboard(Declarations), environment(Declarations)]),
             memberchk(Scope, Options),
             member(var(Key, _, Value), Declarations)
           ),
           assertz(reference_value(Key, Value))).

sweep_on_error(World, Tree, Goal) :-
    catch(Goal, Error, ( sweep(World, Tree, _), throw(Error) )).

% Tick is tick(World, Time, Doomed). Doomed lists, innermost first, `Selector-Children` for the
% children that preemptive selectors above will halt before any action is ticked. If one of those
% then has to wait, the action shifts out of its branch.
tick(Tick, Node, Status) :-
    Tick = tick(World, _, _),
    Node = node(Id, _, _, _),
    once(reset(waiting_step(Node, Tick, Status, Kept), postponed(Selector), Rest)),
    (   Rest \== 0
    ->  halt_all_but(World, [], Node),
        halt(World, Node),
        retractall(memory(Id, until_halted, _)),
        shift(postponed(Selector))
    ;   Status == running
    ->  halt_all_but(World, Kept, Node),
        mark_running(Id)
    ;   halt_all_but(World, [], Node),
        retractall(running(Id)),
        retractall(memory(Id, until_halted, _)),
        retractall(memory(Id, until_finished, _))
    ).

waiting_step(Node, Tick, Status, Kept) :-
    Node = node(Id, Kind, Children, _),
    (   is_waiting(Node)
    ->  Status = running,
        Kept = Children
    ;   once(step(Kind, Id, Children, Tick, Given, Kept0)),
        (   Given \== running,
            waits(Kind),
            arg(1, Tick, World),
            halt_all_but(World, [], Node),
            is_waiting(Node)
        ->  Status = running,
            Kept = []
        ;   Status = Given,
            Kept = Kept0
        )
    ).

lifetime(none, never).
lifetime(with_partial_memory, until_halted).
lifetime(with_true_memory, until_finished).

%!  step(+Kind, +Id, +Children, +Tick, -Status, -Kept) is semidet.
%
%   Kept are the children that may go on running if Status is `running`.

step(condition(Condition), _, _, tick(World, _, _), Status, []) :-
    truth(call(World, condition(Condition)), Status).
step(action(Action), Id, _, tick(World, _, Doomed), Status, []) :-
    make_way(World, Doomed),
    (   running(Id)
    ->  First = false
    ;   First = true
    ),
    (   call(World, action(Action, First, Status))
    ->  remember(Id, until_halted, Action)
    ;   Status = failure
    ).
step(check(Test), _, _, _, Status, []) :-
    truth(holds(Test), Status).
step(update(Statements, Expression), _, _, tick(World, _, Doomed), Status, []) :-
    make_way(World, Doomed),
    maplist(assign, Statements),
    value(Expression, Status).
step(wait(Seconds), Id, _, Tick, Status, []) :-
    start_timer(Id, Seconds, Tick),
    (   expired(Id, until_halted, Tick)
    ->  Status = success
    ;   Status = running
    ).
step(chain(Proceed, Memory), Id, Children, Tick, Status, Kept) :-
    lifetime(Memory, Lifetime),
    recall(Id, Lifetime, [], Before),
    chain(Children, Proceed, Tick, Status, Kept, Before, After),
    remember(Id, Lifetime, After).
step(parallel(Policy, Memory), Id, Children, Tick, Status, Children) :-
    lifetime(Memory, Lifetime),
    maplist(tick_until_finished(Id, Lifetime, [success, failure], Tick), Children, Statuses),
    length(Children, Count),
    quorum(Policy, Count, Successes, Failures),
    (   at_least(Failures, failure, Statuses)
    ->  Status = failure
    ;   at_least(Successes, success, Statuses)
    ->  Status = success
    ;   at_least(1, running, Statuses)
    ->  Status = running
    ;   Status = failure
    ).
step(preemptive_selector, Id, Children, Tick, Status, Kept) :-
    preempt(Children, node(Id, preemptive_selector, Children, []), Tick, Status, Kept).
step(random_selector(Written), Id, Children, Tick, Status, Kept) :-
    at_start(Id, Written, Weights),
    foldl(weighty, Weights, Children, Candidates, []),
    recall(Id, until_halted, [], Finished),
    partition(has_finished(Finished), Candidates, Tried, Untried),
    maplist(tick_until_finished(Id, until_halted, [failure], Tick), Tried, _),
    try_at_random(Untried, Id, Tick, Status, Kept).
step(ranked(Keys, Order), Id, Children, Tick, Status, Kept) :-
    (   Keys = scores(Expressions)
    ->  maplist(evaluated, Expressions, Children, Scored)
    ;   foldl(scored(Tick), Keys, Children, Scored, [])
    ),
    sort(1, @>=, Scored, Sorted),
    pairs_values(Sorted, Ranked),
    (   Order == plain
    ->  chain(Ranked, failure, Tick, Status, Kept, [], _)
    ;   preempt(Ranked, node(Id, ranked(Keys, Order), Children, []), Tick, Status, Kept)
    ).
step(if_then_else, _, [Test, Then, Else], Tick, Status, [Taken]) :-
    tick(Tick, Test, Answer),
    (   memberchk(Answer-Taken-Left, [success-Then-Else, failure-Else-Then])
    ->  Tick = tick(World, _, _),
        halt(World, Left),
        tick(Tick, Taken, Status)
    ;   Taken = Test,
        Status = running
    ).
step(rename(Pairs), _, [Child], Tick, Status, [Child]) :-
    tick(Tick, Child, Given),
    (   memberchk(Given-Renamed, Pairs)
    ->  Status = Renamed
    ;   Status = Given
    ).
step(loop(Counted, inf, _), _, [Child], Tick, Status, [Child]) :-
    step(rename([Counted-running]), _, [Child], Tick, Status, _).
step(loop(Counted, Written, _), Id, _, _, Counted, []) :-
    at_start(Id, [Written], [Times]),
    Times == 0.
step(loop(Counted, Written, Pace), Id, [Child], Tick, Status, [Child]) :-
    at_start(Id, [Written], [Times]),
    repeat,                             % backtracking undoes the bindings of a round
    tick(Tick, Child, Given),
    (   Given == Counted
    ->  recall(Id, until_halted, 0, Done0),
        Done is Done0 + 1,
        remember(Id, until_halted, Done),
        (   Done =:= Times
        ->  Status = Counted
        ;   Pace == per_tick,
            Status = running
        )
    ;   Status = Given
    ).
step(one_shot(Latching), Id, [Child], Tick, Status, [Child]) :-
    tick_until_finished(Id, until_reset, Latching, Tick, Child, Status).
step(timeout(Seconds), Id, [Child], Tick, Status, [Child]) :-
    start_timer(Id, Seconds, Tick),
    tick(Tick, Child, Given),
    (   Given == running,
        expired(Id, until_halted, Tick)
    ->  Status = failure
    ;   Status = Given
    ).
step(delay(Seconds), Id, [Child], Tick, Status, [Child]) :-
    start_timer(Id, Seconds, Tick),
    (   expired(Id, until_halted, Tick)
    ->  tick(Tick, Child, Status)
    ;   Status = running
    ).
step(cooldown(Written), Id, [Child], Tick, Status, [Child]) :-
    (   expired(Id, until_reset, Tick)
    ->  at_start(Id, [Written], [Seconds]),
        tick(Tick, Child, Status),
        (   Status == success
        ->  Tick = tick(_, Now, _),
            End is Now + Seconds,
            remember(Id, until_reset, End)
        ;   true
        )
    ;   Status = failure
    ).
step(with(Condition), Id, [Child], Tick, Status, [Child]) :-
    Node = node(Id, with(Condition), [Child], []),
    (   solution(Tick, Condition)
    ->  adopt(Node, Tick, Condition),
        (   is_waiting(Node)
        ->  Status = running
        ;   tick(Tick, Child, Status)
        )
    ;   Status = failure
    ).
step(for_some(Condition), Id, [Child], Tick, Status, [Child]) :-
    (   (   running(Id),
            memory(Id, until_reset, Present),
            once(( solution(Tick, Condition), Condition =@= Present ))
        ;   solution(Tick, Condition),
            recall(Id, until_halted, [], Tried),
            \+ ( member(Other, Tried), Other =@= Condition ),
            remember(Id, until_halted, [Condition|Tried]),
            adopt(node(Id, for_some(Condition), [Child], []), Tick, Condition)
        ),
        tick(Tick, Child, Status),
        Status \== failure
    ->  true
    ;   Status = failure
    ).
step(for_each(Condition), Id, [Child], Tick, Status, [Child]) :-
    term_variables(Condition, Variables),
    (   running(Id)
    ->  memory(Id, until_halted, Left)
    ;   findall(Condition, distinct(Variables, solution(Tick, Condition)), Left)
    ),
    visit_each(Left, node(Id, for_each(Condition), [Child], []), Tick, Status).
step(call_tree(Plan), Id, _, Tick, Status, Kept) :-
    (   memory(Id, until_reset, plan(Old, OldRoot)),
        Old \=@= Plan
    ->  arg(1, Tick, World),
        halt(World, OldRoot),
        (   is_stopping(OldRoot)
        ->  Status = running,
            Kept = []
        ;   forget_below(OldRoot),
            tick_plan(Id, Plan, Tick, Status, Kept)
        )
    ;   tick_plan(Id, Plan, Tick, Status, Kept)
    ).
step(on_halt, Id, [CleanUp, Child], Tick, Status, [Child]) :-
    (   stopping(Id)
    ->  Status = running
    ;   (   running(Id),
            arg(1, Child, ChildId),
            running(ChildId)
        ->  true
        ;   remember(Id, until_reset, CleanUp)
        ),
        forall(loop_in(Child, Loop, _), retractall(ran_with(Loop, _))),
        tick(Tick, Child, Status),
        \+ \+ ( findall(Loop-Values, ran_with(Loop, Values), Undone),
                maplist(bind_again(Child), Undone),
                remember(Id, until_reset, CleanUp)
              )
    ).
step(custom(Node), Id, Children, Tick, Status, Kept) :-
    mark_running(Id),                   % so that it hears of a halt in mid-tick
    length(Children, Count),
    ask(Node, Id, Tick, tick(Count), First),
    Rounds = rounds(First, []),
    repeat,                             % as above
    Rounds = rounds(Command, Ticked),
    obey(Command, custom(Node, Id, Children, Tick, Rounds), [], Ticked, Status, Kept).

truth(Goal, Status) :-
    (   call(Goal)
    ->  Status = success
    ;   Status = failure
    ).

chain([], Proceed, _, Proceed, [], Finished, Finished).
chain([Child|Children], Proceed, Tick, Status, Kept, Finished0, Finished) :-
    tick_or_skip([Proceed], Tick, Child, Given, Finished0, Finished1),
    (   Given == Proceed
    ->  chain(Children, Proceed, Tick, Status, Kept, Finished1, Finished)
    ;   Status = Given,
        Kept = [Child],
        Finished = Finished1
    ).

tick_until_finished(Id, Lifetime, Final, Tick, Child, Status) :-
    recall(Id, Lifetime, [], Before),
    tick_or_skip(Final, Tick, Child, Status, Before, After),
    remember(Id, Lifetime, After).

% A node with memory keeps, for each child that gave a Final status, that and what it bound.
tick_or_skip(Final, Tick, Child, Status, Finished0, Finished) :-
    Child = node(Id, _, _, Variables),
    (   memberchk(finished(Id, Status, Values), Finished0)
    ->  maplist(restore, Variables, Values),
        Finished = Finished0
    ;   copy_term(Variables, Before),
        tick(Tick, Child, Status),
        (   memberchk(Status, Final)
        ->  copy_term(Variables, After),
            maplist(newly_bound, Before, After, Values),
            Finished = [finished(Id, Status, Values)|Finished0]
        ;   Finished = Finished0
        )
    ).

has_finished(Finished, node(Id, _, _, _)) :-
    memberchk(finished(Id, _, _), Finished).

newly_bound(Before, After, Value) :-
    (   ground(Before)
    ->  true
    ;   Value = After
    ).

restore(Variable, Value) :-
    copy_term(Value, Copy),
    ignore(Variable = Copy).

quorum(success_on_all, Count, Count, 1).
quorum(success_on_one, Count, 1, Count).
quorum(quorum(Successes, Failures), _, Successes, Failures).

at_least(Least, Status, Statuses) :-
    include(==(Status), Statuses, Matching),
    length(Matching, Count),
    Count >= Least.

preempt([], _, _, failure, []).
preempt([Child|Later], Selector, Tick, Status, Kept) :-
    Tick = tick(World, Time, Outer),
    Selector = node(Id, _, Children, _),
    arg(1, Child, ChildId),
    truth(running(ChildId), Ran),
    exclude(has_id(ChildId), Children, Rivals),
    Inner = tick(World, Time, [Selector-Rivals|Outer]),
    once(reset(tick(Inner, Child, Given), postponed(Id), Rest)),
    (   Rest \== 0
    ->  Status = running,
        Kept = []
    ;   Given \== failure
    ->  Status = Given,
        Kept = [Child]
    ;   Ran == success,
        wait_if_stopping(Selector, Child)
    ->  Status = running,
        Kept = []
    ;   preempt(Later, Selector, Tick, Status, Kept)
    ).

has_id(Id, node(Id, _, _, _)).

% The outermost selector that has to wait takes its branch back.
make_way(World, Doomed) :-
    foldl(halt_rivals(World), Doomed, none, Waiting),
    (   Waiting == none
    ->  true
    ;   shift(postponed(Waiting))
    ).

halt_rivals(World, Selector-Rivals, Waiting0, Waiting) :-
    maplist(halt_child(World, Selector), Rivals),
    (   is_waiting(Selector)
    ->  arg(1, Selector, Waiting)
    ;   Waiting = Waiting0
    ).

solution(tick(World, _, _), Condition) :-
    call(World, solution(Condition)).

adopt(Node, tick(World, _, _), Solution) :-
    Node = node(Id, _, [Child], _),
    (   memory(Id, until_reset, Latest),
        Latest =@= Solution
    ->  true
    ;   remember(Id, until_reset, Solution),
        start_afresh(World, Node, Child)
    ).

visit_each([], _, _, success).
visit_each([Solution|Later], Node, Tick, Status) :-
    Node = node(Id, for_each(Condition), [Child], _),
    remember(Id, until_halted, [Solution|Later]),
    adopt(Node, Tick, Solution),
    Result = result(none),
    (   Condition =.. [_|Arguments],
        Solution =.. [_|Values],
        maplist(restore, Arguments, Values),
        tick(Tick, Child, Given),
        nb_setarg(1, Result, Given),
        ( Given == running -> asserta(ran_with(Id, Condition-Child)) ; true ),
        fail                            % which undoes the bindings
    ;   Result == result(success)
    ->  visit_each(Later, Node, Tick, Status)
    ;   Result = result(Status)
    ).

% A clean-up sees the bindings that a for_each below it ran with, although that has undone them.
bind_again(Top, Loop-(Solution-node(_, _, _, Values))) :-
    (   loop_in(Top, Loop, Condition-node(_, _, _, Variables))
    ->  restore(Condition, Solution),
        maplist(restore, Variables, Values)
    ;   true
    ).

loop_in(node(Id, for_each(Condition), [Child], _), Id, Condition-Child).
loop_in(node(_, Kind, Children, _), Id, Parts) :-
    ( Kind == on_halt -> Children = [_CleanUp, Child] ; member(Child, Children) ),
    loop_in(Child, Id, Parts).

tick_plan(Id, Plan, Tick, Status, [Root]) :-
    trees(Trees),
    node(Trees, Plan, Root, Id-1, _),
    remember(Id, until_reset, plan(Plan, Root)),
    tick(Tick, Root, Status).

% Parameters are read when their node starts.
at_start(Id, Expressions, Values) :-
    (   running(Id)
    ->  memory(Id, parameters, Values)
    ;   maplist(value, Expressions, Values),
        remember(Id, parameters, Values)
    ).

evaluated(Expression, Child, Score-Child) :-
    value(Expression, Value),
    Score is float(Value).

weighty(Weight, Child, Candidates, Rest) :-
    (   Weight > 0
    ->  Candidates = [Child|Rest]
    ;   Candidates = Rest
    ).

try_at_random([], _, _, failure, []).
try_at_random(Untried, Id, Tick, Status, Kept) :-
    Tick = tick(World, _, _),
    Child = node(ChildId, _, _, _),
    (   member(Child, Untried),
        running(ChildId)
    ->  true
    ;   call(World, draw(Untried, Child))
    ),
    tick_until_finished(Id, until_halted, [failure], Tick, Child, Given),
    (   Given == failure
    ->  selectchk(Child, Untried, Rest),
        try_at_random(Rest, Id, Tick, Status, Kept)
    ;   Status = Given,
        Kept = [Child]
    ).

scored(tick(World, _, _), Key, Child, Scored, Rest) :-
    (   call(World, score(Key, Score))
    ->  Scored = [Score-Child|Rest]
    ;   Scored = Rest
    ).

start_timer(Id, Written, tick(_, Now, _)) :-
    at_start(Id, [Written], [Seconds]),
    Later is Now + Seconds,
    recall(Id, until_halted, Later, End),
    remember(Id, until_halted, End).

expired(Id, Lifetime, tick(_, Now, _)) :-
    forall(memory(Id, Lifetime, End), Now >= End).

ask(Node, Id, tick(World, _, _), Event, Command) :-
    recall(Id, until_reset, [], State0),
    once(call(World, step(Node, Event, State0, State, Command))),
    remember(Id, until_reset, State).

% Round has the children ticked in this round, Ticked those ticked in this tick. Fails, leaving
% the command in Rounds, to start a new round.
obey(tick(I), Custom, Round, Ticked, Status, Kept) :-
    Custom = custom(Node, Id, Children, Tick, Rounds),
    (   memberchk(I, Round)
    ->  nb_setarg(1, Rounds, tick(I)),
        nb_setarg(2, Rounds, Ticked),
        fail
    ;   nth1(I, Children, Child),
        tick(Tick, Child, Given),
        ask(Node, Id, Tick, child(I, Given), Command),
        obey(Command, Custom, [I|Round], [I|Ticked], Status, Kept)
    ).
obey(halt(I), Custom, Round, Ticked, Status, Kept) :-
    Custom = custom(Node, Id, Children, Tick, _),
    Tick = tick(World, _, _),
    nth1(I, Children, Child),
    halt(World, Child),
    ask(Node, Id, Tick, halted(I), Command),
    obey(Command, Custom, Round, Ticked, Status, Kept).
obey(running, custom(_, _, Children, _, _), _, Ticked, running, Kept) :-
    findall(Child, ( member(I, Ticked), nth1(I, Children, Child) ), Kept).
obey(hold, custom(_, _, Children, _, _), _, _, running, Children).
obey(success, _, _, _, success, []).
obey(failure, _, _, _, failure, []).
