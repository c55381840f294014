:- module(random_world,
          [ random_case/3,              % +Family, +Seed, -Case
            engine_log/2,               % +Case, -Log
            traced_log/4,               % +Case, -Log, -Agent, -Ticks
            reference_log/3             % +Case, +EngineLog, -Log
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [append/3, member/2, nth0/3, nth1/3]).
:- use_module(library(random), [random_between/3, random_member/2]).
:- use_module('../../../prolog/behavior_trees').
:- use_module('../../../prolog/behavior_trees/trace', [with_trace/3]).
:- use_module(random_trees, [random_tree/3]).
:- use_module(reference).

/** <module> Play a random tree, on the engine or on the reference, and log all that happens

Hooks answer at random, bind their arguments and now and then throw. Both players start from the
same seed, so they get the same answers for as long as they ask the same questions.
*/

:- dynamic logged/1, now/1.
:- multifile user:message_hook/3.

user:message_hook(behavior_trees(lost_error(thrown(_))), warning, _).

%!  random_case(+Family, +Seed, -Case) is det.
%
%   Case is case(Seed, Root, Options, Steps). A step is tick(Time), halt, reset or snapshot.

random_case(Family, Seed, case(Seed, Root, Options, Steps)) :-
    set_random(seed(Seed)),
    random_tree(Family, Root, Options),
    length(Earlier, 16),
    foldl(random_step, Earlier, 0, _),
    append(Earlier, [halt], Steps).

random_step(Step, Time0, Time) :-
    random_member(Pause, [0, 0.5, 1, 1]),
    Time is Time0 + Pause,
    random_between(1, 20, Draw),
    (   nth1(Draw, [halt, halt, reset, snapshot], Other)
    ->  Step = Other
    ;   Step = tick(Time)
    ).

%!  engine_log(+Case, -Log:list) is det.
%!  traced_log(+Case, -Log:list, -Agent, -Ticks:list) is det.
%
%   A snapshot among the steps ends the trace.

engine_log(Case, Log) :-
    Case = case(Seed, _, _, Steps),
    case_agent(Case, Agent),
    play(Seed, engine(Agent), Steps, Log).

traced_log(Case, Log, Agent, Ticks) :-
    Case = case(Seed, _, _, Steps),
    case_agent(Case, Agent),
    with_trace(Agent, play(Seed, engine(Agent), Steps, Log), Ticks).

case_agent(case(Seed, Root, [trees(Trees)|Options], _), Agent) :-
    forall(member(Name-Part, Trees), define_tree(Name, Part, Options)),
    define_tree(random, Root, Options),
    new_agent(random, Agent, [seed(Seed), clock(now)]).

%!  reference_log(+Case, +EngineLog:list, -Log:list) is det.
%
%   A random_selector draws the child that EngineLog shows, if that child may be drawn.

reference_log(case(Seed, Root, Options, Steps), EngineLog, Log) :-
    reference_agent(Root, Options, reference_world(EngineLog), Agent),
    play(Seed, reference(Agent), Steps, Log).

play(Seed, Player, Steps, Log) :-
    set_random(seed(Seed)),
    retractall(logged(_)),
    retractall(now(_)),
    assertz(now(0)),
    foldl(logged_step, Steps, Player, _),
    findall(Event, logged(Event), Log).

logged_step(Step, Player0, Player) :-
    catch(step(Player0, Step, Player, Result),
          thrown(Ball),
          ( Result = thrown(Ball), Player = Player0 )),
    !,
    findall(Key=Value, ( member(Key, [x, y, day]), value(Player, Key, Value) ), Values),
    log(step(Step, Result, Values)).

step(engine(Agent), tick(Time), engine(Agent), Status) :-
    retractall(now(_)),
    assertz(now(Time)),
    tick(Agent, Status).
step(engine(Agent), halt, engine(Agent), halted) :-
    halt_agent(Agent).
step(engine(Agent), reset, engine(Agent), halted) :-
    reset_agent(Agent).
step(engine(Agent), snapshot, engine(Restored), restored) :-
    save_agent(Agent, Saved),
    format(string(Text), "~k", [Saved]),
    term_string(Read, Text),
    restore_agent(Read, Restored, [clock(now)]).
step(reference(Agent), tick(Time), reference(Agent), Status) :-
    reference_tick(Agent, Time, Status).
step(reference(Agent), halt, reference(Agent), halted) :-
    reference_halt(Agent).
step(reference(Agent), reset, reference(Agent), halted) :-
    reference_reset(Agent).
step(reference(Agent), snapshot, reference(Agent), restored).

value(engine(Agent), Key, Value) :-
    blackboard_get(Agent, Key, Value).
value(reference(_), Key, Value) :-
    reference_value(Key, Value).

log(Event) :-
    copy_term(Event, Copy),
    numbervars(Copy, 0, _),
    assertz(logged(Copy)).

behavior_trees:user_condition(c(Id, Argument)) :-
    answer(condition(c(Id, Argument))).
behavior_trees:user_condition(s(Id, Argument)) :-
    answer(solution(s(Id, Argument))).
behavior_trees:user_condition(one_of(Id, Plans, Plan)) :-
    answer(condition(one_of(Id, Plans, Plan))).
behavior_trees:user_condition(drawn(Id)) :-
    answer(condition(drawn(Id))).
behavior_trees:user_action(a(Id, Argument), Status) :-
    (   first_tick
    ->  First = true
    ;   First = false
    ),
    answer(action(a(Id, Argument), First, Status)).
behavior_trees:user_halt(a(Id, Argument)) :-
    answer(halt(a(Id, Argument))).
behavior_trees:user_score(worth(Id), Score) :-
    answer(score(worth(Id), Score)).
behavior_trees:user_node(erratic(Id, Count), Event, State0, State, Command) :-
    answer(step(erratic(Id, Count), Event, State0, State, Command)).

reference_world(EngineLog, draw(Candidates, Child)) :-
    !,
    predicate_property(logged(_), number_of_clauses(Position)),
    (   nth0(Position, EngineLog, condition(drawn(Id))-_),
        member(Child, Candidates),
        Child = node(_, _, [node(_, condition(drawn(Id)), _, _)|_], _)
    ->  true
    ;   Candidates = [Child|_]
    ).
reference_world(_, Request) :-
    answer(Request).

% Logs Request-Outcome. A hook that answers leaves a second solution, which must never be taken.
answer(Request) :-
    (   random_between(1, 80, 1)
    ->  Outcome = throws
    ;   outcome(Request, Outcome)
    ),
    log(Request-Outcome),
    (   act(Outcome, Request)
    ;   Outcome \== fails,
        Outcome \= solutions(_),
        log(backtracked_into(Request)),
        fail
    ).

outcome(condition(drawn(_)), succeeds) :-
    !.
outcome(condition(one_of(_, _, _)), picks(Position)) :-
    !,
    random_member(Position, [1, 1, 1, 2]).
outcome(solution(_), solutions(Values)) :-
    random_member(Values, [[], [1], [1, 2], [1, 2], [1, 2, 3], [1, 2, 3], [2, 1, 2], [3, 1]]).
outcome(condition(_), Outcome) :-
    random_between(1, 3, Value),
    random_member(Outcome, [fails, fails, succeeds, binds(Value)]).
outcome(action(_, _, _), Outcome) :-
    random_between(1, 3, Value),
    random_member(Status, [success, success, failure, running, running]),
    random_member(Outcome, [fails, gives(Status, _), gives(Status, _), gives(Status, _),
                            gives(Status, Value), gives(Status, Value)]).
outcome(halt(_), Outcome) :-
    random_member(Outcome, [succeeds, fails]).
outcome(score(_, _), Outcome) :-
    random_member(Outcome, [fails, scores(-1), scores(1), scores(1), scores(2.5), scores(3)]).
outcome(step(erratic(_, Count), Event, _, _, _), Outcome) :-
    (   Event == halt,
        random_between(1, 2, 1)
    ->  Outcome = fails
    ;   random_between(1, Count, I),
        random_between(0, 99, State),
        random_member(Command, [ tick(I), tick(I), tick(I), tick(I), tick(I), halt(I),
                                 success, failure, running, hold
                               ]),
        Outcome = commands(Command, State)
    ).

act(throws, Request) :-
    functor(Request, Name, _),
    random_between(1, 1000, Serial),
    throw(thrown(Name-Serial)).
act(succeeds, _).
act(picks(Position), condition(one_of(_, Plans, Plan))) :-
    nth1(Position, Plans, Plan).
act(solutions(Values), solution(s(_, Argument))) :-
    member(Value, Values),
    ignore(Argument = Value).
act(binds(Value), condition(c(_, Argument))) :-
    ignore(Argument = Value).
act(gives(Status, Value), action(a(_, Argument), _, Status)) :-
    ignore(Argument = Value).
act(scores(Score), score(_, Score)).
act(commands(Command, State), step(_, _, _, State, Command)).
