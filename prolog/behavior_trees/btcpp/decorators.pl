:- module(bt_btcpp_decorators, []).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module(controls, [in_version_3/1, passed_up/2]).
:- use_module(ports, [setting/4]).

/** <module> The decorators of BehaviorTree.CPP 4.10, and its pre- and post-conditions

driver.pl describes the events and the orders. Child 1 is the decorated node; the helpers that
lower.pl adds follow it.
*/

:- public behaviour/3, map/7, keep_running/5, repeat/7, sleep/5, timeout/5, delay/5,
          run_once/5, precondition/5, loop/5, on_update/6, guard/5, anything/5.

behaviour('SubTree', map(success, failure), none).
behaviour('Inverter', map(failure, success), none).
behaviour('ForceSuccess', map(success, success), none).
behaviour('ForceFailure', map(failure, failure), none).
behaviour('KeepRunningUntilFailure', keep_running, none).
behaviour('Repeat', repeat(success, num_cycles), rounds(0, fresh, none)).
behaviour('RetryUntilSuccessful', repeat(failure, num_attempts), rounds(0, fresh, none)).
behaviour('Sleep', sleep, none).
behaviour('Timeout', timeout, idle).
behaviour('Delay', delay, 2).
behaviour('RunOnce', run_once, none).
behaviour('Precondition', precondition, 2).
behaviour(Type, loop, taken(0, idle)) :-
    member(Type, ['LoopInt', 'LoopBool', 'LoopDouble', 'LoopString']).
behaviour('SkipUnlessUpdated', on_update(skipped), 2).
behaviour('WaitValueUpdate', on_update(running), 2).
behaviour('pre/post', guard, none).
behaviour('passed through', map(success, failure), none).
behaviour('left open', anything, none).

% A result that is given without ticking the child.
result(skipped, context(_, _, Before), skipped(Before)).
result(running, _, hold).
result(success, _, success).
result(failure, _, failure).

map(_, _, tick, _, none, none, [tick(1)]).
map(OnSuccess, _, child(_, success), _, none, none, [OnSuccess]).
map(_, OnFailure, child(_, failure), _, none, none, [OnFailure]).
map(_, _, child(_, Status), _, none, none, [Result]) :-
    passed_up(Status, Result).

keep_running(tick, _, none, none, [tick(1)]).
keep_running(child(_, failure), _, none, none, [failure]).
keep_running(child(_, _), _, none, none, [hold]).

%   repeat(+Again, +Port, ...): goes round while the child gives Again. It ends the tick after a
%   round that both started and finished in it. Version 3 does not, but an endless loop must here.

repeat(Again, Port, tick, context(Settings, _, _), rounds(Count, Age, _), Memory, Orders) :-
    setting(Settings, Port, integer, Limit),
    next_round(rounds(Count, Age, Limit), tick(1), Again, Memory, Orders).
repeat(_, _, child(_, running), _, rounds(Count, _, _), rounds(Count, resumed, none), [hold]).
repeat(_, _, child(_, skipped(_)), _, rounds(Count, _, _), rounds(Count, fresh, none),
       [reset, skipped(running)]).
repeat(Again, Port, child(_, Again), Context, rounds(Count0, Age, Limit0), Memory, Orders) :-
    Context = context(Settings, _, _),
    (   Again == failure
    ->  setting(Settings, Port, integer, Limit)
    ;   Limit = Limit0
    ),
    (   memberchk(Port= -1, Settings)
    ->  Count = 0                       % counting for ever would make the states infinite
    ;   Count is Count0 + 1
    ),
    (   Age == fresh,
        ( Limit =:= -1 ; \+ in_version_3(Context) )
    ->  Order = hold
    ;   Order = tick(1)
    ),
    next_round(rounds(Count, fresh, Limit), Order, Again, Memory, Orders).
repeat(_, _, child(_, Status), _, _, rounds(0, fresh, none), [Status]).
repeat(_, _, halt, _, _, rounds(0, fresh, none), []).

next_round(Rounds, Order, Again, Memory, Orders) :-
    Rounds = rounds(Count, _, Limit),
    (   ( Count < Limit ; Limit =:= -1 )
    ->  Memory-Orders = Rounds-[Order]
    ;   Memory-Orders = rounds(0, fresh, none)-[Again]
    ).

%   An unknown decorator that is left open may do whatever a decorator can. Helpers 2 to 6 are
%   draws, which say whether it ticks its child, halts it, succeeds, fails, or passes a skip up.

anything(tick, _, _, none, [tick(2)]).
anything(child(1, skipped(_)), _, _, none, [tick(6)]).
anything(child(2, success), _, _, none, [tick(1)]).
anything(child(3, success), _, _, none, [halt(1), tick(2)]).
anything(child(4, success), _, _, none, [success]).
anything(child(5, success), _, _, none, [failure]).
anything(child(5, failure), _, _, none, [hold]).
anything(child(6, success), _, _, none, [skipped(running)]).
anything(child(6, failure), _, _, none, [tick(2)]).
anything(child(I, _), _, _, none, [tick(Next)]) :-
    Next is I + 1.

%   A Sleep is a node of this kind only where it is parked. Its one child is the timer.

sleep(tick, context(_, _, finished), none, none, [success]).
sleep(tick, _, none, none, [tick(1)]).
sleep(child(_, Status), _, none, none, [Result]) :-
    passed_up(Status, Result).

%   Helper 2 is the timer. The memory is the status of the child, or `unlimited` once the timer
%   has ended without finding the child running, as one of 0 msec does.

timeout(tick, _, unlimited, unlimited, [tick(1)]).
timeout(tick, _, Child, Child, [tick(2)]).
timeout(child(2, running), _, Child, Child, [tick(1)]).
timeout(child(2, _), _, running, idle, [failure]).
timeout(child(2, _), _, idle, unlimited, [tick(1)]).
timeout(child(1, Status), _, Memory0, Memory, [Result]) :-
    passed_up(Status, Result),
    (   \+ memberchk(Status, [running, skipped(_)])
    ->  Memory = idle
    ;   Memory0 == unlimited
    ->  Memory = unlimited
    ;   Status == skipped(idle)
    ->  Memory = idle
    ;   Memory = running
    ).
timeout(halt, _, _, idle, []).

%   In the next three, helper 2 is a gate, and the memory is the child to tick first.

delay(tick, _, I, I, [tick(I)]).
delay(child(2, running), _, 2, 2, [hold]).
delay(child(2, _), _, 2, 1, [tick(1)]).
delay(child(1, Status), _, 1, Next, [Result]) :-
    passed_up(Status, Result),
    after_child(Status, Next).
delay(halt, _, _, 2, []).

after_child(success, 2).
after_child(failure, 2).
after_child(_, 1).

% A halt leaves the gate open.
precondition(tick, _, I, I, [tick(I)]).
precondition(child(2, success), _, 2, 1, [tick(1)]).
precondition(child(2, _), Context, 2, 2, [Result]) :-
    Context = context(Settings, _, _),
    setting(Settings, else, status, Else),
    result(Else, Context, Result).
precondition(child(1, Status), Context, 1, Next, [Result]) :-
    forwarded(Status, Context, Result),
    after_child(Status, Next).

forwarded(Status, Context, Result) :-
    functor(Status, Name, _),
    result(Name, Context, Result).

on_update(_, tick, _, I, I, [tick(I)]).
on_update(_, child(2, success), _, 2, 2, [tick(1)]).
on_update(Otherwise, child(2, _), Context, 2, 2, [Result]) :-
    result(Otherwise, Context, Result).
on_update(_, child(1, running), _, _, 1, [hold]).
on_update(_, child(1, Status), Context, _, 2, [Result]) :-
    forwarded(Status, Context, Result).
on_update(_, halt, _, _, 2, []).

run_once(tick, _, none, none, [tick(1)]).
run_once(tick, Context, Status, Status, [Result]) :-
    Context = context(Settings, _, _),
    (   setting(Settings, then_skip, boolean, true)
    ->  result(skipped, Context, Result)
    ;   Result = Status
    ).
run_once(child(_, Status), _, none, Memory, [Result]) :-
    passed_up(Status, Result),
    (   memberchk(Status, [success, failure])
    ->  Memory = Status
    ;   Memory = none
    ).

%   A queue that is written out has a helper for each item, which stores it. For one on the
%   blackboard, helper 2 starts it over, and helper 3 stores the next item or fails.

loop(tick, context(_, _, running), taken(Count, running), taken(Count, running), [tick(1)]).
loop(tick, Context, taken(Count0, _), taken(Count, idle), Orders) :-
    Context = context(Settings, _, Before),
    (   memberchk(items=Items, Settings)
    ->  (   Before == idle
        ->  Taken = 0
        ;   Taken = Count0
        ),
        (   Taken < Items
        ->  Count is Taken + 1,
            Store is Count + 1,
            Orders = [run(Store), tick(1)]
        ;   Count = Taken,
            exhausted(Context, Orders)
        )
    ;   Count = 0,
        (   Before == idle
        ->  Orders = [run(2), tick(3)]
        ;   Orders = [tick(3)]
        )
    ).
loop(child(3, success), _, Memory, Memory, [tick(1)]).
loop(child(3, _), Context, Memory, Memory, Orders) :-
    exhausted(Context, Orders).
loop(child(1, running), _, taken(Count, _), taken(Count, running), [hold]).
loop(child(1, failure), _, taken(Count, _), taken(Count, idle), [failure]).
loop(child(1, _), _, taken(Count, _), taken(Count, idle), [hold]).
loop(halt, _, _, taken(0, idle), []).

exhausted(Context, [Result]) :-
    Context = context(Settings, _, _),
    setting(Settings, if_empty, status, Status),
    result(Status, Context, Result).

%   The setting `scripts` names the helpers. The memory is `passed_on` from the end of a child
%   that is to be parked with this node, until it has been.

guard(tick, context(Settings, _, Before), none, none, [tick(I)]) :-
    (   Before == idle
    ->  next_test(1, Settings, I)
    ;   Before == running,
        helper(Settings, '_while', While)
    ->  I = While
    ;   I = 1
    ).
guard(child(1, running), _, none, none, [hold]).
guard(child(1, skipped(Child)), context(_, _, Before), none, none, [skipped(Left)]) :-
    (   Child-Before == idle-finished
    ->  Left = finished
    ;   Left = Child
    ).
guard(child(1, Status), context(Settings, _, _), none, Memory, Orders) :-
    ended(Status, Settings, Orders),
    (   memberchk(parks_child=true, Settings)
    ->  Memory = passed_on
    ;   Memory = none
    ).
guard(child(I, Status), context(Settings, _, Before), none, none, Orders) :-
    helper(Settings, Name, I),
    (   verdict(Name, Status, Verdict)
    ->  (   Verdict \== skipped
        ->  ended(Verdict, Settings, Orders)
        ;   Before == running
        ->  scripts(['_onHalted'], Settings, [skipped(idle)], Rest),
            Orders = [halt(1)|Rest]
        ;   Orders = [skipped(idle)]
        )
    ;   next_test(I, Settings, Next),
        Orders = [tick(Next)]
    ).
guard(park, _, passed_on, none, [run(1)]).
guard(halt, context(Settings, _, running), _, none, Orders) :-
    scripts(['_onHalted'], Settings, [], Orders).

verdict('_failureIf', success, failure).
verdict('_successIf', success, success).
verdict('_skipIf', success, skipped).
verdict('_while', failure, skipped).

helper(Settings, Name, I) :-
    memberchk(scripts=Names, Settings),
    nth1(I, [child|Names], Name).

next_test(I, Settings, Next) :-
    Following is I + 1,
    (   helper(Settings, Name, Following),
        verdict(Name, _, _)
    ->  Next = Following
    ;   Next = 1
    ).

ended(success, Settings, Orders) :-
    scripts(['_onSuccess', '_post'], Settings, [success], Orders).
ended(failure, Settings, Orders) :-
    scripts(['_onFailure', '_post'], Settings, [failure], Orders).

scripts(Names, Settings, Then, Orders) :-
    findall(run(I), (member(Name, Names), helper(Settings, Name, I)), Runs),
    append(Runs, Then, Orders).
