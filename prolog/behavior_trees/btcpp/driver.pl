:- module(bt_btcpp_driver, []).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(catalogue, [asks_the_robot/1, is_supplied/2, timer_unit/2]).
:- use_module(controls, []).
:- use_module(decorators, []).
:- use_module(nav2, []).

/** <module> Run the inner nodes of BehaviorTree.CPP as user-defined nodes

Two things there have no equal in the engine, and this module hides both from the nodes.

A node may return SKIPPED. To a parent that must tell this from success, it raises a flag on the
blackboard by ticking its last child, and the parent takes the flag by ticking a child of its own.

A finished node keeps its status until its parent resets it, and a few nodes behave differently
until then. A parent that ticks such a child again without a reset "parks" it: it ticks the child
a second time, the child answers `running`, and so the reset reaches it as a halt.

A node is Type(Settings). Settings holds its ports and, where they apply:

  | children=N      | the first N children are its own; the rest are helpers  |
  | skip=How        | SKIPPED is reported as `success`, `failure` or `flag`   |
  | may_skip=Set    | these children report it by the flag                    |
  | parks=Set       | these children are parked when they finish              |
  | unreset=When    | `parked`, or `after_failure` if only a failure is kept  |

A Set is a list of positions, or an integer with those bits set.

A module of nodes defines behaviour(?Type, ?Step, ?Memory), with Memory the initial one, and
call(Step, +Event, +Context, +Memory0, -Memory, -Orders). Context is context(Settings, N, Before),
where Before is the status that the node had before this tick: `idle`, `running` or `finished`.
Event is `tick`, child(I, Status), `halt` or `park`, and the last two need no clause. Orders is a
list of halt(I), `reset` (halt all children) and run(I) (tick, and ignore the result), which after
`tick` and child/2 ends in tick(I) or a result: `success`, `failure`, `running`, `hold` or
skipped(Left), with Left the status that the node is left in.
*/

:- multifile behavior_trees:user_node/5, behavior_trees:user_pure_node/1.

% A step reads nothing but its settings, and the entries that they refer to. The ports of a timer,
% and of a node that asks the robot, are read by its helpers.
behavior_trees:user_pure_node(Node) :-
    compound(Node),
    compound_name_arguments(Node, Type, [Settings]),
    once(behaviour(Type, _, _)),
    is_supplied(Type, Settings),
    once(( \+ memberchk(_={_}, Settings) ; timer_unit(Type, _) ; asks_the_robot(Type) )).

behaviour(Type, Module:Step, Initial) :-
    member(Module, [bt_btcpp_controls, bt_btcpp_decorators, bt_btcpp_nav2]),
    Module:behaviour(Type, Step, Initial).

% One clause for each type, so that the hook stays indexed for the nodes of other modules.
term_expansion(hook_clauses, Clauses) :-
    findall(( behavior_trees:user_node(Node, Event, State0, State, Command) :-
                  bt_btcpp_driver:answer(Type, node(Step, Initial, Settings),
                                         Event, State0, State, Command)
            ),
            ( behaviour(Type, Step, Initial),
              Node =.. [Type, Settings]
            ),
            Clauses).

hook_clauses.

:- public answer/6.

answer(Type, Node, Event, State0, State, Command) :-
    Node = node(_, _, Settings),
    is_supplied(Type, Settings),
    step(Node, Event, State0, State, Command).

% A state is state(Count, Status, Memory, Pending), and [] at rest, so that the model checker sees
% no difference between a node that was never ticked and one that has started over.
step(Node, tick(Count), [], State, Command) :-
    !,
    Node = node(_, Initial, _),
    react(tick, [], Node, state(Count, idle, Initial), State, Command).
step(Node, Event, state(Count, Status, Memory, Pending), State, Command) :-
    event(Event, Pending, Node, state(Count, Status, Memory), State, Command).

event(tick(_), Pending, Node, Now, State, Command) :-
    (   Pending == unparked
    ->  react(park, [rest(finished, hold)], Node, Now, State, Command)
    ;   react(tick, [], Node, Now, State, Command)
    ).
event(halt, Pending, Node, state(Count, Before, Memory0), State, Command) :-
    (   Pending = cleaning(Children)
    ->  Memory = Memory0
    ;   orders(halt, Node, state(Count, Before, Memory0), Memory, Orders),
        findall(I, (member(run(Child), Orders), cleaner(Child, Node, Count, I)), Children)
    ),
    (   Children = [Next|Rest]
    ->  pending(state(Count, idle, Memory), cleaning(Rest), State),
        Command = clean_up(Next)
    ;   rest(Node, state(Count, idle, Memory), idle, State)
    ).
event(halted(_), Orders, Node, Now, State, Command) :-
    obey(Orders, Node, Now, State, Command).
event(child(I, Status), Pending, Node, Now, State, Command) :-
    (   Pending = flag_of(Child, Given, Orders)
    ->  flagged(Status, Given, Outcome),
        outcome(Orders, Child, Outcome, Node, Now, State, Command)
    ;   listed(may_skip, I, Node)
    ->  Now = state(Count, _, _),
        flag_reader(Node, Count, Reader),
        pending(Now, flag_of(I, Status, Pending), State),
        Command = tick(Reader)
    ;   outcome(Pending, I, Status, Node, Now, State, Command)
    ).

flagged(failure, Status, Status).
flagged(success, running, skipped(running)) :- !.
flagged(success, _, skipped(idle)).

outcome([], I, Status, Node, Now, State, Command) :-
    !,
    (   ( Status == success ; Status == failure ),
        listed(parks, I, Node)
    ->  obey([run(I), tell(child(I, Status))], Node, Now, State, Command)
    ;   react(child(I, Status), [], Node, Now, State, Command)
    ).
outcome(Orders, _, _, Node, Now, State, Command) :-
    obey(Orders, Node, Now, State, Command).

cleaner(Child, _, _, Child).
cleaner(Child, Node, Count, Reader) :-
    listed(may_skip, Child, Node),
    flag_reader(Node, Count, Reader).

react(Event, Then, Node, Now, State, Command) :-
    orders(Event, Node, Now, Memory, First),
    append(First, Then, Orders),
    Now = state(Count, Before, _),
    obey(Orders, Node, state(Count, Before, Memory), State, Command).

orders(Event, node(Step, _, Settings), state(Count, Before, Memory0), Memory, Orders) :-
    own_children(Settings, Count, N),
    (   call(Step, Event, context(Settings, N, Before), Memory0, Memory1, Orders1)
    ->  Memory-Orders = Memory1-Orders1
    ;   Memory-Orders = Memory0-[]
    ).

obey([Order|Orders], Node, Now, State, Command) :-
    order(Order, Orders, Node, Now, State, Command).

order(tick(I), _, _, Now, State, tick(I)) :-
    pending(Now, [], State).
order(run(I), Orders, _, Now, State, tick(I)) :-
    pending(Now, Orders, State).
order(halt(I), Orders, _, Now, State, halt(I)) :-
    pending(Now, Orders, State).
order(reset, Orders, Node, Now, State, Command) :-
    Now = state(Count, _, _),
    obey([halt_from(1, Count)|Orders], Node, Now, State, Command).
order(halt_from(I, Last), Orders, Node, Now, State, Command) :-
    (   I > Last
    ->  obey(Orders, Node, Now, State, Command)
    ;   Next is I + 1,
        obey([halt(I), halt_from(Next, Last)|Orders], Node, Now, State, Command)
    ).
order(tell(Event), Orders, Node, Now, State, Command) :-
    react(Event, Orders, Node, Now, State, Command).
order(running, _, Node, Now, State, running) :-
    rest(Node, Now, running, State).
order(hold, _, Node, Now, State, hold) :-
    rest(Node, Now, running, State).
order(success, _, Node, Now, State, success) :-
    finish(success, Node, Now, State).
order(failure, _, Node, Now, State, failure) :-
    finish(failure, Node, Now, State).
order(skipped(Left), _, Node, Now, State, Command) :-
    Node = node(_, _, Settings),
    Now = state(Count, _, Memory),
    memberchk(skip=How, Settings),
    skip_orders(How, Left, Count, Orders),
    obey(Orders, Node, state(Count, Left, Memory), State, Command).
order(rest(Status, Command), _, Node, Now, State, Command) :-
    rest(Node, Now, Status, State).

% The flag is raised last, because a halt may tick nodes that read it.
skip_orders(flag, idle, Count, [reset, run(Count), rest(idle, success)]) :- !.
skip_orders(flag, Left, Count, [run(Count), rest(Left, hold)]) :- !.
skip_orders(Status, running, _, [reset, tell(halt), rest(idle, Status)]) :- !.
skip_orders(Status, _, _, [rest(idle, Status)]).

finish(Status, Node, Now, State) :-
    Node = node(_, _, Settings),
    (   memberchk(unreset=parked, Settings)
    ->  pending(Now, unparked, State)
    ;   Status == failure,
        memberchk(unreset=after_failure, Settings)
    ->  rest(Node, Now, finished, State)
    ;   rest(Node, Now, idle, State)
    ).

rest(node(_, Initial, _), state(Count, _, Memory), Status, State) :-
    (   Status-Memory == idle-Initial
    ->  State = []
    ;   State = state(Count, Status, Memory, [])
    ).

pending(state(Count, Status, Memory), Pending, state(Count, Status, Memory, Pending)).

listed(Name, I, node(_, _, Settings)) :-
    memberchk(Name=Children, Settings),
    (   integer(Children)
    ->  getbit(Children, I) =:= 1
    ;   memberchk(I, Children)
    ).

own_children(Settings, Count, N) :-
    (   memberchk(children=Own, Settings)
    ->  N = Own
    ;   N = Count
    ).

flag_reader(node(_, _, Settings), Count, Reader) :-
    (   memberchk(skip=flag, Settings)
    ->  Reader is Count - 1
    ;   Reader = Count
    ).
