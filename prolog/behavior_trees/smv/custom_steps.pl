:- module(bt_smv_custom_steps,
          [ unrolled_steps/3            % +Node, +ChildStatuses, -Unrolled
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3]).
:- use_module(library(assoc),
              [ assoc_to_keys/2, del_min_assoc/4, empty_assoc/1, get_assoc/3, list_to_assoc/2,
                put_assoc/4
              ]).
:- use_module(library(lists), [append/3, member/2, nth0/3]).
:- use_module(library(ordsets), [ord_add_element/3, ord_del_element/3, ord_memberchk/2]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_values/2]).
:- use_module('../../behavior_trees', []).

/** <module> The steps of a custom node, tabulated and unrolled into one tick

user_node/5 is called for every state and event that the node can meet. This gives a graph of:

  | idle(State), running(State, Children) | Between two ticks. Children are those that run. |
  | at(Child, State, Earlier, Now) | Child is ticked next. Those in Earlier have run since an |
  |                                | earlier tick, and those in Now ran in this one. |
  | end(Status, Running, Idle) | Running is the running/2 that follows, or `none`. Idle is the |
  |                            | idle/1 that follows if the node has finished, or is halted. |

The graph is then laid out in rounds, each of which goes through the children from left to right.
All the ways that reach a child in one round share a visit to it, so `Parallel` needs one round.
*/

%!  unrolled_steps(+Node, +ChildStatuses:list(list), -Unrolled:dict) is semidet.
%
%   Unrolled has unbound variables where custom.pl fills in the terms of a visit:
%
%     - `ticked`, `running` and `idle`: whether the node is ticked, and the numbers of its states.
%       `running_states` and `idle_states` are the highest such numbers; 0 is not running.
%     - `visits`: in order, child_visit(Round, Child, Status, Ways). A way is
%       way(Taken, Test, Resumes): Taken names Test, and Resumes says whether Child runs already.
%     - `ends`: end(Taken, Test, Status, Running, Idle, RunningChildren).
%
%   Fails unless user_pure_node/1 holds, or if a step raises an error, as it does by reading the
%   blackboard. Fails too if the graph is too large, if a tick may never end, or if the node does
%   what memory.pl cannot express: it cleans up after a halt, or ticks a child that stays running
%   other than once in a tick.

unrolled_steps(Node, ChildStatuses, Unrolled) :-
    ground(Node),
    once(behavior_trees:user_pure_node(Node)),
    compound_name_arguments(Children, children, ChildStatuses),
    empty_assoc(Empty),
    most_points(Most),
    catch(explore([idle([])], Node-Children, Most, Empty, Graph), error(_, _), fail),
    assoc_to_keys(Graph, Points),
    findall(idle(State), member(idle(State), Points), Found),
    findall(Point, ( Point = idle([]) ; member(Point, Found), Point \== idle([]) ), Idle),
    findall(running(State, Set), member(running(State, Set), Points), Running),
    findall(Point-Number, ( nth0(Number, Idle, Point) ; nth0(Number, [none|Running], Point) ),
            Pairs),
    list_to_assoc(Pairs, Numbers),
    length(Running, RunningStates),
    Idle = [_|Others],
    length(Others, IdleStates),
    Unrolled = unrolled{ticked:_, running:_, idle:_, visits:Visits, ends:Ends,
                        running_states:RunningStates, idle_states:IdleStates},
    append(Idle, Running, Starts),
    foldl(start(Graph, Numbers, Unrolled), Starts, Empty, Agenda),
    lay_out(Agenda, Graph, Numbers, Most, Visits, Ends).

most_points(50_000).

%   Graph maps each point to its edges, Label-Point.

explore([], _, _, Graph, Graph).
explore([Point|Points], Custom, Left, Graph0, Graph) :-
    (   get_assoc(Point, Graph0, _)
    ->  explore(Points, Custom, Left, Graph0, Graph)
    ;   succ(Fewer, Left),
        edges(Point, Custom, Edges),
        put_assoc(Point, Graph0, Edges, Graph1),
        pairs_values(Edges, Targets),
        append(Targets, Points, Open),
        explore(Open, Custom, Fewer, Graph1, Graph)
    ).

edges(idle(State), Custom, Edges) :-
    edges(running(State, []), Custom, Edges).
edges(running(State, Earlier), Node-Children, [tick-Point]) :-
    compound_name_arity(Children, _, Count),
    react(Node, tick(Count), State, Earlier-[], Point).
edges(at(Child, State, Earlier0, Now), Node-Children, Edges) :-
    integer(Child),
    arg(Child, Children, Statuses),
    \+ ord_memberchk(Child, Now),
    ord_del_element(Earlier0, Child, Earlier),
    maplist(returned(Node, at(Child, State, Earlier, Now)), Statuses, Edges).
edges(end(_, Running, Idle), _, Edges) :-
    (   Running == none
    ->  Edges = [rest-Idle]
    ;   Edges = [rest-Idle, run-Running]
    ).

returned(Node, at(Child, State, Earlier, Now0), Status, Status-Point) :-
    (   Status == running
    ->  ord_add_element(Now0, Child, Now)
    ;   Now = Now0
    ),
    react(Node, child(Child, Status), State, Earlier-Now, Point).

react(Node, Event, State, Running, Point) :-
    most_points(Most),
    react(Node, Event, State, Running, Most, Point).

react(Node, Event, State0, Earlier0-Now0, Left, Point) :-
    step(Node, Event, State0, State, Command),
    ground(State-Command),
    (   Command = halt(Child)
    ->  succ(Fewer, Left),
        ord_del_element(Earlier0, Child, Earlier),
        ord_del_element(Now0, Child, Now),
        react(Node, halted(Child), State, Earlier-Now, Fewer, Point)
    ;   Command = tick(Child)
    ->  Point = at(Child, State, Earlier0, Now0)
    ;   memberchk(Command, [success, failure])
    ->  Point = end(Command, none, idle(State))
    ;   memberchk(Command-Earlier0, [running-_, hold-[]]),
        halted_state(Node, State, Halted),
        Point = end(running, running(State, Now0), idle(Halted))
    ).

halted_state(Node, State0, State) :-
    (   step(Node, halt, State0, State1, Command)
    ->  \+ subsumes_term(clean_up(_), Command),
        ground(State1),
        State = State1
    ;   State = []
    ).

step(Node, Event, State0, State, Command) :-
    once(behavior_trees:user_node(Node, Event, State0, State, Command)).

%   The agenda maps Round-Child to the Point-Test pairs that arrive there. The ends of the tick are
%   in the round `last`, which sorts after the numbers.

start(Graph, Numbers, Unrolled, Start, Agenda0, Agenda) :-
    unrolled{ticked:Ticked, running:Running, idle:Idle} :< Unrolled,
    get_assoc(Start, Graph, [tick-Point]),
    get_assoc(Start, Numbers, Number),
    (   Start = idle(_)
    ->  Test = and([Ticked, Running = 0, Idle = Number])
    ;   Test = and([Ticked, Running = Number])
    ),
    schedule(0-0, Point-Test, Agenda0, Agenda).

schedule(Round0-From, Point-Test, Agenda0, Agenda) :-
    (   Point = at(Child, _, _, _)
    ->  (   Child > From
        ->  Place = Round0-Child
        ;   Round is Round0 + 1,
            Place = Round-Child
        )
    ;   Place = last-0
    ),
    (   get_assoc(Place, Agenda0, Others)
    ->  true
    ;   Others = []
    ),
    put_assoc(Place, Agenda0, [Point-Test|Others], Agenda).

lay_out(Agenda0, Graph, Numbers, Left, Visits, Ends) :-
    del_min_assoc(Agenda0, Round-Child, Arrivals, Agenda1),
    keysort(Arrivals, Sorted),
    group_pairs_by_key(Sorted, Points),
    (   Round == last
    ->  Visits = [],
        maplist(end(Numbers), Points, Ends)
    ;   length(Points, Count),
        Fewer is Left - Count,
        Fewer >= 0,
        foldl(way(Graph, Round-Child, Status), Points, Ways, Agenda1, Agenda),
        Visits = [child_visit(Round, Child, Status, Ways)|Later],
        lay_out(Agenda, Graph, Numbers, Fewer, Later, Ends)
    ).

way(Graph, Place, Status, Point-Tests, way(Taken, or(Tests), Resumes), Agenda0, Agenda) :-
    Point = at(Child, _, Earlier, _),
    (   ord_memberchk(Child, Earlier)
    ->  Resumes = true
    ;   Resumes = false
    ),
    get_assoc(Point, Graph, Edges),
    foldl(follow(Place, Taken, Status), Edges, Agenda0, Agenda).

follow(Place, Taken, Status, Given-Point, Agenda0, Agenda) :-
    schedule(Place, Point-and([Taken, Status = symbol(Given)]), Agenda0, Agenda).

end(Numbers, end(Status, Running, Idle)-Tests,
    end(_Taken, or(Tests), Status, RunningNumber, IdleNumber, Children)) :-
    get_assoc(Running, Numbers, RunningNumber),
    get_assoc(Idle, Numbers, IdleNumber),
    (   Running = running(_, Children)
    ->  true
    ;   Children = []
    ).
