:- module(bt_btcpp_controls,
          [ in_version_3/1,             % +Context
            passed_up/2,                % +Status, -Result
            still_skipping/3,           % +Status, +AllSkipped0, -AllSkipped
            unexpected_skip/1           % +Type
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(ports, [setting/4]).

/** <module> The control nodes of BehaviorTree.CPP 4.10

driver.pl describes the events and the orders. A control node counts as running from its first
tick, so most of these are left `running` when they return SKIPPED.
*/

:- public behaviour/3, chain/7, remember/5, reactive/6, parallel/5, parallel_all/5,
          if_then_else/5, while_do_else/5, switch/5, try_catch/5.

behaviour('Sequence', chain(success, steady), at(1, true, fresh)).
behaviour('Fallback', chain(failure, steady), at(1, true, fresh)).
behaviour('AsyncSequence', chain(success, yielding), at(1, true, fresh)).
behaviour('AsyncFallback', chain(failure, yielding), at(1, true, fresh)).
behaviour('SequenceWithMemory', remember, at(1, true, fresh)).
behaviour('ReactiveSequence', reactive(success), true).
behaviour('ReactiveFallback', reactive(failure), true).
behaviour('Parallel', parallel, none).
behaviour('ParallelAll', parallel_all, none).
behaviour('IfThenElse', if_then_else, 1).
behaviour('WhileDoElse', while_do_else, none).
behaviour(Type, switch, none) :-
    member(Type, ['Switch2', 'Switch3', 'Switch4', 'Switch5', 'Switch6']).
behaviour('TryCatch', try_catch, at(1, true)).

%!  passed_up(+Status, -Result) is multi.
%
%   The first Result is that of a node which gives the Status of its child.

passed_up(skipped(_), skipped(running)).
passed_up(running, hold).
passed_up(Status, Status).

%!  still_skipping(+Status, +AllSkipped0, -AllSkipped) is det.
%
%   AllSkipped is `true` if every child so far, up to one that gave Status, was skipped.

still_skipping(skipped(_), AllSkipped, AllSkipped) :- !.
still_skipping(_, _, false).

%!  unexpected_skip(+Type) is det.
%
%   Throws, as a node of this Type does when a child whose answer it needs is skipped.

unexpected_skip(Type) :-
    throw(error(domain_error(status_of_child(Type), skipped), _)).

passes(Pass, Pass).
passes(skipped(_), _).

passed(true, _, [reset, skipped(running)]).
passed(false, Pass, [Pass]).

remember(Event, Context, Memory0, Memory, Orders) :-
    (   in_version_3(Context)
    ->  Pace = star
    ;   Pace = remembering
    ),
    chain(success, Pace, Event, Context, Memory0, Memory, Orders).

%!  in_version_3(+Context) is semidet.
%
%   The node behaves as in BehaviorTree.CPP 3.8.

in_version_3(context(Settings, _, _)) :-
    memberchk(format=3, Settings).

%   chain(+Pass, +Pace, ...): goes on to the next child while they give Pass.
%
%     | Pace        | Ends the tick after a child that took one tick | Keeps its place after |
%     | steady      | no  |                     |
%     | yielding    | yes |                     |
%     | remembering | yes | a failure or a halt |
%     | star        | no  | a failure           |

chain(_, _, tick, _, Memory, Memory, [tick(I)]) :-
    Memory = at(I, _, _).
chain(_, _, child(I, running), _, at(_, AllSkipped, _), at(I, AllSkipped, resumed), [hold]).
chain(Pass, Pace, child(I, Status), context(_, N, _), at(_, AllSkipped0, Age), Memory, Orders) :-
    passes(Status, Pass),
    still_skipping(Status, AllSkipped0, AllSkipped),
    (   I == N
    ->  Memory = at(1, true, fresh),
        passed(AllSkipped, Pass, Orders)
    ;   Next is I + 1,
        Memory = at(Next, AllSkipped, fresh),
        (   memberchk(Pace, [yielding, remembering]),
            Status-Age == Pass-fresh
        ->  Orders = [hold]
        ;   Orders = [tick(Next)]
        )
    ).
chain(_, Pace, child(I, Status), _, _, Memory, [Status]) :-
    interrupted(Pace, [remembering, star], I, Memory).
chain(_, Pace, halt, _, at(I, _, _), Memory, []) :-
    interrupted(Pace, [remembering], I, Memory).

interrupted(Pace, Keeping, I, Memory) :-
    (   memberchk(Pace, Keeping),
        I > 1
    ->  Memory = at(I, false, fresh)
    ;   Memory = at(1, true, fresh)
    ).

reactive(_, tick, _, _, true, [tick(1)]).
reactive(Pass, child(I, Status), context(_, N, _), AllSkipped0, Memory, [halt(I)|Orders]) :-
    passes(Status, Pass),
    still_skipping(Status, AllSkipped0, AllSkipped),
    (   I == N
    ->  Memory = true,
        passed(AllSkipped, Pass, Orders)
    ;   Next is I + 1,
        Memory = AllSkipped,
        Orders = [tick(Next)]
    ).
reactive(_, child(_, Status), _, _, true, [Status]).

%   A tally is tally(Done, Successes, Failures, Skips). Done has a bit for each finished child.
%   Skipped children are asked again at each tick, so Skips counts those of this tick.

new_round(none, tally(0, 0, 0, 0)).
new_round(_-tally(Done, Successes, Failures, _), tally(Done, Successes, Failures, 0)).

count(running, _, Tally, Tally).
count(success, I, tally(Done0, S0, F, K), tally(Done, S, F, K)) :-
    Done is Done0 \/ 1 << I,
    S is S0 + 1.
count(failure, I, tally(Done0, S, F0, K), tally(Done, S, F, K)) :-
    Done is Done0 \/ 1 << I,
    F is F0 + 1.
count(skipped(_), _, tally(Done, S, F, K0), tally(Done, S, F, K)) :-
    K is K0 + 1.

done(I, tally(Done, _, _, _)) :-
    getbit(Done, I) =:= 1.

threshold(Name, context(Settings, N, _), Given, Threshold) :-
    setting(Settings, Name, integer, Given),
    (   Given > N
    ->  throw(error(domain_error(at_most(N), Name=Given), _))
    ;   Given < 0
    ->  Threshold is max(N + Given + 1, 0)
    ;   Threshold = Given
    ).

parallel(tick, Context, Memory0, Memory, Orders) :-
    threshold(success_count, Context, Given, Successes),
    threshold(failure_count, Context, _, Failures),
    SkipWorth is max(0, -sign(Given)),
    new_round(Memory0, Tally),
    parallel_from(1, Context, quorum(Successes, Failures, SkipWorth)-Tally, Memory, Orders).
parallel(child(I, Status), Context, Quorum-Tally0, Memory, Orders) :-
    count(Status, I, Tally0, Tally1),
    mark_failure(Status, I, Context, Tally1, Tally),
    parallel_after(I, Context, Quorum-Tally, Memory, Orders).
parallel(halt, _, _, none, []).

parallel_from(I, Context, Quorum-Tally, Memory, Orders) :-
    (   done(I, Tally)
    ->  parallel_after(I, Context, Quorum-Tally, Memory, Orders)
    ;   Memory = Quorum-Tally,
        Orders = [tick(I)]
    ).

parallel_after(I, Context, Memory0, Memory, Orders) :-
    Context = context(_, N, _),
    Memory0 = quorum(Enough, TooMany, SkipWorth)-Tally,
    counted(I, Context, Tally, tally(_, Successes, Failures, Skips)),
    (   Successes + Skips * SkipWorth >= Enough
    ->  Memory-Orders = none-[success]
    ;   ( N - Failures < Enough ; Failures =:= TooMany )
    ->  Memory-Orders = none-[failure]
    ;   I < N
    ->  Next is I + 1,
        parallel_from(Next, Context, Memory0, Memory, Orders)
    ;   Skips == N
    ->  Memory-Orders = none-[skipped(running)]
    ;   Memory-Orders = Memory0-[hold]
    ).

%   Version 3 counts again at each tick, so after child I it has not yet counted the later children
%   that finished earlier. To take those off, bit N + I of Done says that child I failed. A
%   snapshot from version 0.1 of this pack lacks these bits, and goes on with the whole tally.

mark_failure(Status, I, Context, tally(Done0, S, F, K), tally(Done, S, F, K)) :-
    (   Status == failure,
        in_version_3(Context)
    ->  Context = context(_, N, _),
        Done is Done0 \/ 1 << (N + I)
    ;   Done = Done0
    ).

counted(I, Context, Tally, Counted) :-
    Context = context(_, N, _),
    Tally = tally(Done, _, AllFailures, Skips),
    (   in_version_3(Context),
        popcount(Done >> (N + 1)) =:= AllFailures
    ->  Reached is (2 << I) - 2,
        Failures is popcount((Done >> N) /\ Reached),
        Successes is popcount(Done /\ Reached) - Failures,
        Counted = tally(Done, Successes, Failures, Skips)
    ;   Counted = Tally
    ).

parallel_all(tick, Context, Memory0, Memory, Orders) :-
    threshold(max_failures, Context, _, TooMany),
    new_round(Memory0, Tally),
    parallel_all_after(0, Context, TooMany-Tally, Memory, Orders).
parallel_all(child(I, Status), Context, TooMany-Tally0, Memory, Orders) :-
    count(Status, I, Tally0, Tally),
    parallel_all_after(I, Context, TooMany-Tally, Memory, Orders).
parallel_all(halt, _, _, none, []).

parallel_all_after(I, context(_, N, _), TooMany-Tally, Memory, Orders) :-
    Tally = tally(_, Successes, Failures, Skips),
    First is I + 1,
    (   between(First, N, Next),
        \+ done(Next, Tally)
    ->  Memory-Orders = (TooMany-Tally)-[tick(Next)]
    ;   Skips == N
    ->  Memory-Orders = none-[skipped(running)]
    ;   Successes + Failures + Skips < N
    ->  Memory-Orders = (TooMany-Tally)-[hold]
    ;   Failures >= TooMany
    ->  Memory-Orders = none-[failure]
    ;   Memory-Orders = none-[success]
    ).

if_then_else(tick, _, I, I, [tick(I)]).
if_then_else(child(I, running), _, _, I, [hold]).
if_then_else(child(1, success), _, _, 2, [tick(2)]).
if_then_else(child(1, failure), context(_, 3, _), _, 3, [tick(3)]).
if_then_else(child(1, skipped(_)), _, _, _, _) :-
    unexpected_skip('IfThenElse').
if_then_else(child(_, Status), _, _, 1, Orders) :-
    branch_ended(Status, Orders).
if_then_else(halt, _, _, 1, []).

branch_ended(skipped(_), [reset, skipped(running)]).
branch_ended(Status, [Status]).

while_do_else(tick, _, none, none, [tick(1)]).
while_do_else(child(_, running), _, none, none, [hold]).
while_do_else(child(1, success), context(_, 2, _), none, none, [tick(2)]).
while_do_else(child(1, success), context(_, 3, _), none, none, [halt(3), tick(2)]).
while_do_else(child(1, failure), context(_, 3, _), none, none, [halt(2), tick(3)]).
while_do_else(child(1, skipped(_)), _, _, _, _) :-
    unexpected_skip('WhileDoElse').
while_do_else(child(_, Status), _, none, none, Orders) :-
    branch_ended(Status, Orders).

%   Helper N + I tests case I. The memory is the child that is running.

switch(tick, context(_, N, _), Running, Running, [tick(Test)]) :-
    Test is N + 1.
switch(child(Test, Status), context(_, N, _), Running, Running, Orders) :-
    Test > N,
    Case is Test - N,
    (   Status == success
    ->  switch_to(Case, Running, Orders)
    ;   Case + 1 =:= N
    ->  switch_to(N, Running, Orders)
    ;   Next is Test + 1,
        Orders = [tick(Next)]
    ).
switch(child(I, running), _, _, I, [hold]).
switch(child(_, skipped(_)), context(_, _, Before), _, none, [skipped(Before)]).
switch(child(_, Status), _, _, none, [Status]).
switch(halt, _, _, none, []).

switch_to(I, Running, Orders) :-
    (   memberchk(Running, [none, I])
    ->  Orders = [tick(I)]
    ;   Orders = [halt(Running), tick(I)]
    ).

try_catch(tick, _, at(I, AllSkipped), at(I, AllSkipped), [tick(I)]).
try_catch(child(_, running), _, Memory, Memory, [hold]).
try_catch(child(N, _), context(_, N, _), _, at(1, true), [failure]).
try_catch(child(_, failure), context(_, N, _), _, at(N, false), [reset, tick(N)]).
try_catch(child(I, Status), context(_, N, _), at(_, AllSkipped0), Memory, Orders) :-
    still_skipping(Status, AllSkipped0, AllSkipped),
    Next is I + 1,
    (   Next == N
    ->  Memory = at(1, true),
        passed(AllSkipped, success, Orders)
    ;   Memory = at(Next, AllSkipped),
        Orders = [tick(Next)]
    ).
try_catch(halt, context(Settings, N, _), at(I, _), at(1, true), Orders) :-
    (   I < N,
        setting(Settings, catch_on_halt, boolean, true)
    ->  Orders = [run(N)]
    ;   Orders = []
    ).
