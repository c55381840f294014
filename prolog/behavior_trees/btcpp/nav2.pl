:- module(bt_btcpp_nav2, []).
:- use_module(controls, [passed_up/2, still_skipping/3, unexpected_skip/1]).
:- use_module(ports, [setting/4]).

/** <module> The inner nodes of Nav2

driver.pl describes the events and the orders. What a node needs to know of the robot, it learns by
ticking the helpers of robot.pl.
*/

:- public behaviour/3, pipeline/5, nonblocking/5, recovery/5, round_robin/5, rate/5,
          single_trigger/5, controller/5, distance/5, goal_updater/5, detour/5, pause_resume/5.

behaviour('PipelineSequence', pipeline, reached(1, true)).
behaviour('NonblockingSequence', nonblocking, success).
behaviour('RecoveryNode', recovery, at(1, 0)).
behaviour('RoundRobin', round_robin, turn(1, 0, 0)).
behaviour('RateController', rate, first).
behaviour('SingleTrigger', single_trigger, armed).
behaviour('GoalUpdatedController', controller, waiting).
behaviour('SpeedController', controller, waiting).
behaviour('DistanceController', distance, waiting).
behaviour('GoalUpdater', goal_updater, none).
behaviour('PathLongerOnApproach', detour, none).
behaviour('PauseResumeController', pause_resume, resumed).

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

%   A controller ticks its child when it starts, while the child is `busy`, and when that is due.
%   Helper 2 notes the start, and helper 3 says whether it is due. A proof lets a helper that is an
%   action stay running, which a real one never does, so each is halted at once.

controller(tick, context(_, _, idle), _, waiting, [run(2), halt(2), tick(1)]).
controller(tick, _, Memory, Memory, [tick(3)]).
controller(child(3, success), _, Memory, Memory, [tick(1)]).
controller(child(3, _), _, busy, busy, [halt(3), tick(1)]).
controller(child(3, _), _, waiting, waiting, [halt(3), hold]).
controller(child(1, Status), _, _, Memory, [Result]) :-
    passed_up(Status, Result),
    (   memberchk(Status, [running, skipped(running)])
    ->  Memory = busy
    ;   Memory = waiting
    ).
controller(halt, _, _, waiting, []).

%   This one also notes the position after a success. Helper 4 fails if the robot is lost.

distance(tick, _, Memory, Memory, [tick(4)]).
distance(child(4, failure), _, _, waiting, [failure]).
distance(child(4, success), _, succeeded, waiting, [run(2), halt(2), success]).
distance(child(4, success), Context, Memory0, Memory, Orders) :-
    controller(tick, Context, Memory0, Memory, Orders).
distance(child(1, success), _, _, succeeded, [tick(4)]).
distance(Event, Context, Memory0, Memory, Orders) :-
    controller(Event, Context, Memory0, Memory, Orders).

%   Helper 2 writes the output ports.

goal_updater(tick, _, none, none, [run(2), halt(2), tick(1)]).
goal_updater(child(1, skipped(_)), context(_, _, Before), none, none, [skipped(Before)]).
goal_updater(child(1, Status), _, none, none, [Result]) :-
    passed_up(Status, Result).

%   Helper 2 notes the path, and helper 3 says whether the new one is a detour. Iron alone forgets
%   the path when the node is reset.

detour(tick, context(Settings, _, idle), none, none, [run(2), halt(2), success]) :-
    memberchk(nav2=iron, Settings).
detour(tick, _, none, none, [tick(3)]).
detour(child(3, success), _, none, none, [tick(1)]).
detour(child(3, failure), _, none, none, [run(2), halt(2), success]).
detour(child(1, Status), _, none, none, [run(2), halt(2), Status]) :-
    memberchk(Status, [success, failure]).
detour(child(1, Status), _, none, none, [Result]) :-
    passed_up(Status, Result).

%   Helpers N + 1 and N + 2 say whether a pause or its end is requested. The memory is the phase.

pause_resume(tick, context(_, N, _), Phase, Phase, [tick(Request)]) :-
    (   Phase == paused
    ->  Request is N + 2
    ;   Request is N + 1
    ).
pause_resume(child(I, success), context(_, N, _), _, Phase, [reset|Orders]) :-
    I > N,
    (   I =:= N + 1
    ->  enter_phase(pausing, N, Phase, Orders)
    ;   enter_phase(resuming, N, Phase, Orders)
    ).
pause_resume(child(I, failure), context(_, N, _), Phase0, Phase, Orders) :-
    I > N,
    enter_phase(Phase0, N, Phase, Orders).
pause_resume(child(_, running), _, Phase, Phase, [hold]).
pause_resume(child(_, failure), _, _, resumed, [failure]).
pause_resume(child(_, _), _, resumed, resumed, [success]).
pause_resume(child(_, _), _, Phase, Next, [hold]) :-
    phase(Phase, _, Next).
pause_resume(halt, _, _, resumed, []).

enter_phase(Phase0, N, Phase, Orders) :-
    phase(Phase0, Child, Next),
    (   Child =< N
    ->  Phase-Orders = Phase0-[tick(Child)]
    ;   Phase-Orders = Next-[hold]
    ).

%   phase(?Phase, ?Child, ?Next)

phase(resumed, 1, resumed).
phase(paused, 2, paused).
phase(pausing, 3, paused).
phase(resuming, 4, resumed).
