:- module(bt_btcpp_nav2, []).
:- use_module(controls, [still_skipping/3, unexpected_skip/1]).
:- use_module(ports, [setting/4]).

/** <module> The inner nodes of Nav2 that need nothing from the robot

driver.pl describes the events and the orders.
*/

:- public behaviour/3, pipeline/5, nonblocking/5, recovery/5, round_robin/5, rate/5,
          single_trigger/5.

behaviour('PipelineSequence', pipeline, reached(1, true)).
behaviour('NonblockingSequence', nonblocking, success).
behaviour('RecoveryNode', recovery, at(1, 0)).
behaviour('RoundRobin', round_robin, turn(1, 0, 0)).
behaviour('RateController', rate, first).
behaviour('SingleTrigger', single_trigger, armed).

pipeline(tick, _, Memory, Memory, [tick(1)]).
pipeline(child(_, failure), _, _, reached(1, true), [failure]).
pipeline(child(I, running), _, reached(Furthest, _), reached(I, true), [hold]) :-
    I >= Furthest.
pipeline(child(I, Status), context(_, N, Before), reached(Furthest, AllSkipped0), Memory,
         Orders) :-
    still_skipping(Status, AllSkipped0, AllSkipped),
    (   I < N
    ->  Next is I + 1,
        Memory-Orders = reached(Furthest, AllSkipped)-[tick(Next)]
    ;   AllSkipped == true
    ->  Memory-Orders = reached(1, true)-[reset, skipped(Before)]
    ;   Memory-Orders = reached(1, true)-[success]
    ).
pipeline(halt, _, _, reached(1, true), []).

%   The memory is the result so far in this tick.

nonblocking(tick, _, _, success, [tick(1)]).
nonblocking(child(_, failure), _, _, success, [failure]).
nonblocking(child(_, skipped(_)), _, _, _, _) :-
    unexpected_skip('NonblockingSequence').
nonblocking(child(I, Status), context(_, N, _), Result0, Memory, Orders) :-
    (   Status == running
    ->  Result = hold
    ;   Result = Result0
    ),
    (   I < N
    ->  Next is I + 1,
        Memory-Orders = Result-[tick(Next)]
    ;   Memory-Orders = success-[Result]
    ).

recovery(tick, Context, at(I, Retries), Memory, Orders) :-
    (   retries_left(Context, Retries, Left),
        Left >= 0
    ->  Memory-Orders = at(I, Retries)-[tick(I)]
    ;   Memory-Orders = at(1, 0)-[failure]
    ).
recovery(child(_, running), _, Memory, Memory, [hold]).
recovery(child(1, skipped(_)), _, _, at(1, 0), [skipped(idle)]).
recovery(child(1, failure), Context, at(_, Retries), at(2, Retries), [tick(2)]) :-
    retries_left(Context, Retries, Left),
    Left > 0.
recovery(child(2, success), _, at(_, Retries0), at(1, Retries), [tick(1)]) :-
    Retries is Retries0 + 1.
recovery(child(2, skipped(_)), _, at(_, Retries), at(1, Retries), [failure]).
recovery(child(_, Status), _, _, at(1, 0), [Status]).
recovery(halt, _, _, at(1, 0), []).

retries_left(context(Settings, _, _), Retries, Left) :-
    setting(Settings, number_of_retries, nonneg, Allowed),
    Left is Allowed - Retries.

%   The memory is turn(Child, Failures, Skips). The turn outlives a success. Without wrap_around
%   the end of the last child is a failure, whatever that child returned.

round_robin(tick, _, Memory, Memory, [tick(I)]) :-
    Memory = turn(I, _, _).
round_robin(child(I, running), _, turn(_, Failures, _), turn(I, Failures, 0), [hold]).
round_robin(child(I, Status), context(Settings, N, _), turn(_, Failures0, Skips0), Memory,
            Orders) :-
    Next is I mod N + 1,
    (   Status == failure
    ->  Failures is Failures0 + 1,
        Skips = Skips0
    ;   Status = skipped(_)
    ->  Skips is Skips0 + 1,
        Failures = Failures0
    ;   Failures-Skips = 0-0
    ),
    (   Skips == N
    ->  Memory-Orders = turn(1, 0, 0)-[skipped(idle)]
    ;   (   Failures + Skips >= N
        ;   I == N,
            setting(Settings, wrap_around, boolean, false)
        )
    ->  Memory-Orders = turn(1, 0, 0)-[failure]
    ;   Memory = turn(Next, Failures, Skips),
        (   Status == success
        ->  Orders = [success]
        ;   Orders = [tick(Next)]
        )
    ).
round_robin(halt, _, _, turn(1, 0, 0), []).

%   Helper 2 times the period. It can only run while this node does, so after a finish it starts
%   when the node is parked. The memory is `first`, `waiting` or `due`.

rate(tick, context(_, _, idle), _, first, [tick(1)]).
rate(tick, _, waiting, waiting, [tick(2)]).
rate(tick, _, Memory, Memory, [tick(1)]).
rate(child(2, running), _, waiting, waiting, [hold]).
rate(child(2, _), _, waiting, due, [tick(1)]).
rate(child(1, running), _, Memory, Memory, [hold]).
rate(child(1, success), _, _, waiting, [success]).
rate(child(1, failure), _, first, waiting, [failure]).
rate(child(1, failure), _, due, due, [failure]).
rate(child(1, skipped(idle)), _, first, waiting, [run(2), skipped(running)]).
rate(child(1, skipped(_)), _, Memory, Memory, [skipped(running)]).
rate(park, _, waiting, waiting, [run(2)]).
rate(halt, _, _, first, []).

single_trigger(tick, context(_, _, finished), spent, spent, [failure]).
single_trigger(tick, _, _, armed, [tick(1)]).
single_trigger(child(_, running), _, armed, armed, [hold]).
single_trigger(child(_, skipped(_)), _, armed, armed, [skipped(running)]).
single_trigger(child(_, Status), _, armed, spent, [Status]).
single_trigger(halt, _, _, armed, []).
