:- module(bt_smv_nodes,
          [ tick_root//0
          ]).
:- use_module(library(apply), [foldl/5, foldl/6, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(cells, [fits_smv/1]).
:- use_module(circuit,
              [ at_site//3, choose//3, define//3, emit//2, field//2, local_stem//2, push//2,
                pushed_by//3, refuse//1, set_field//2, share//3
              ]).
:- use_module(memory, [close_memories//0, keep//2, keep_running//3, kept_while//2, recall//8]).
:- use_module(statements, [evaluate//3, execute//2]).
:- use_module(terms, [simplified/2]).

/** <module> One tick of each kind of node, as SMV definitions

A visit is `visit(Ticked, Halted, Rounds)`. The term Ticked is true if the visit takes place, and
Halted if the node has been halted or has finished earlier in the same tick. Rounds numbers the
rounds of the enclosing loops. The status of a visit means something only where Ticked is true.
*/

%!  tick_root// is det.
%
%   Leaves `Id-(Ticked-Status)` for each visit in the circuit's `visits`.

tick_root -->
    visit(1, visit(true, false, []), _, _),
    close_memories.

visit(Id, visit(Reached, Halted, Rounds), Ticked, Status) -->
    (   { simplified(Reached, false) }
    ->  { Ticked = false, Status = symbol(failure) }
    ;   field(outline, Outline),
        field(site, Outer),
        { arg(Id, Outline, Node),
          node{kind:Kind, source:Source, stem:Stem} :< Node
        },
        at_site(Id, Rounds, Stem),
        emit(definitions, comment(Source)),
        named(ticked, Reached, Ticked),
        kept_while(status(Kind, Node, visit(Ticked, Halted, Rounds), Status),
                   and([Ticked, Status = symbol(running)])),
        push(visits, Id-(Ticked-Status)),
        set_field(site, Outer)
    ).

status(Kind, Node, Visit, Status) -->
    decide(Kind, Node, Visit, Sketch),
    named(status, Sketch, Status).

named(Suffix, Sketch, Term) -->
    local_stem(Suffix, Stem),
    define(Stem, Sketch, Term).

shared(Suffix, Sketch, Term) -->
    local_stem(Suffix, Stem),
    share(Stem, Sketch, Term).

visit_if(Test, Id, visit(Ticked, Halted, Rounds), Status) -->
    visit(Id, visit(and([Ticked, Test]), Halted, Rounds), _, Status).

visit_child(Test, Node, Visit, Status) -->
    { get_dict(children, Node, [Child]) },
    visit_if(Test, Child, Visit, Status).

status_type(set([symbol(failure), symbol(running), symbol(success)])).

succeed_if(Test, cases([Test-symbol(success)], symbol(failure))).

decide(condition(_), _, _, Status) -->
    choose(holds, boolean, Holds),
    { succeed_if(Holds, Status) }.
decide(action(_), _, visit(Ticked, _, _), Status) -->
    push(acts, Ticked),
    { status_type(Type) },
    choose(returns, Type, Status).
decide(check(Expression), _, visit(Ticked, _, _), Status) -->
    evaluate(Ticked, Expression, Holds),
    { succeed_if(Holds, Status) }.
decide(update(Statements, Expression), _, visit(Ticked, _, _), Status) -->
    push(acts, Ticked),
    execute(Ticked, Statements),
    evaluate(Ticked, Expression, Status).
decide(sequence(Memory), Node, Visit, Status) -->
    chain(symbol(success), Memory, Node, Visit, Status).
decide(selector(Memory), Node, Visit, Status) -->
    chain(symbol(failure), Memory, Node, Visit, Status).
decide(preemptive_selector, Node, Visit, Status) -->
    chain(symbol(failure), none, Node, Visit, Status).
decide(parallel(Successes, Failures, Memory), Node, Visit, Status) -->
    parallel(Successes, Failures, Memory, Node, Visit, Status).
decide(if_then_else, Node, Visit,
       cases([(Test = symbol(success))-Then, (Test = symbol(failure))-Else], symbol(running))) -->
    { get_dict(children, Node, [TestId, ThenId, ElseId]) },
    visit(TestId, Visit, _, Test),
    visit_if(Test = symbol(success), ThenId, Visit, Then),
    visit_if(Test = symbol(failure), ElseId, Visit, Else).
decide(random_selector(Weights), Node, Visit, Status) -->
    random_selector(Weights, Node, Visit, Status).
decide(utility_selector(_), Node, Visit, cases(Statuses, symbol(failure))) -->
    { get_dict(children, Node, Children),
      findall(false, member(_, Children), Tried)
    },
    draws(Children, Children-may_stop, 0, Tried, Visit, Statuses, _).
decide(remap(OnSuccess, OnFailure, OnRunning), Node, Visit, cases(Changes, Status)) -->
    visit_child(true, Node, Visit, Status),
    { findall((Status = symbol(From))-symbol(To),
              ( member(From-To, [success-OnSuccess, failure-OnFailure, running-OnRunning]),
                From \== To
              ),
              Changes)
    }.
decide(repeat(Rounds, Pace), Node, Visit, Status) -->
    loop(Rounds, Pace, symbol(success), Node, Visit, Status).
decide(retry(Rounds, Pace), Node, Visit, Status) -->
    loop(Rounds, Pace, symbol(failure), Node, Visit, Status).
decide(one_shot(Mode), Node, Visit, cases([Open-Status], Latch)) -->
    { status_type(Type),
      latches(Mode, Status, Latches),
      Open = (Latch = symbol(running))
    },
    recall(latch, Node, Visit, outcome, Type, symbol(running), Memory, Latch),
    visit_child(Open, Node, Visit, Status),
    keep(Memory, cases([and([Open, Latches])-Status], Latch)).
decide(wait(Seconds), Node, Visit, cases([Expired-symbol(success)], symbol(running))) -->
    timer(Seconds, Node, Visit, Expired).
decide(timeout(Seconds), Node, Visit,
       cases([and([Status = symbol(running), Expired])-symbol(failure)], Status)) -->
    visit_child(true, Node, Visit, Status),
    timer(Seconds, Node, Visit, Expired).
decide(delay(Seconds), Node, Visit, cases([Over-Status], symbol(running))) -->
    timer(Seconds, Node, Visit, Expired),
    recall(partial, Node, Visit, was_over, boolean, false, Memory, WasOver),
    shared(over, or([WasOver, Expired]), Over),
    keep(Memory, Over),
    visit_child(Over, Node, Visit, Status).
decide(cooldown(Seconds), Node, Visit, cases([Ready-Status], symbol(failure))) -->
    (   { is_instant(Seconds) }
    ->  { Ready = true },
        visit_child(true, Node, Visit, Status)
    ;   recall(latch, Node, Visit, cooling, boolean, false, Memory, Cooling),
        choose(expires, boolean, Expires),
        shared(ready, or([not(Cooling), Expires]), Ready),
        visit_child(Ready, Node, Visit, Status),
        keep(Memory, or([not(Ready), Status = symbol(success)]))
    ).

latches(success_only, Status, Status = symbol(success)).
latches(failure_only, Status, Status = symbol(failure)).
latches(success_failure, _, true).

%   A timer may expire in any tick after the one that starts it.

timer(Seconds, Node, Visit, Expired) -->
    (   { is_instant(Seconds) }
    ->  { Expired = true }
    ;   recall(partial, Node, Visit, started, boolean, false, Memory, Started),
        keep(Memory, true),
        choose(expires, boolean, Expires),
        { Expired = and([Started, Expires]) }
    ).

is_instant(Seconds) :-
    round(Seconds * 1.0e9) =:= 0.

chain(GoOn, Kind, Node, Visit, Status) -->
    { get_dict(children, Node, Children),
      length(Children, Count)
    },
    (   { Count > 1 }
    ->  recall(Kind, Node, Visit, resumes_at, range(1, Count), 1, Memory, Start)
    ;   { Memory = none, Start = 1 }
    ),
    links(Children, 1, false, chain(GoOn, Start, Node), Visit, Statuses, Positions),
    (   { Memory == none }
    ->  { Status = cases(Statuses, GoOn) }
    ;   shared(outcome, cases(Statuses, GoOn), Status),
        keep_running(Status, Memory, cases(Positions, 1))
    ).

links([], _, _, _, _, [], []) -->
    [].
links([Child|Children], Position, Arrives, Chain, visit(Ticked, Halted0, Rounds),
      [Stops-Status|Statuses], [Stops-Position|Positions]) -->
    { Chain = chain(GoOn, Start, Node),
      Link = visit(or([and([Ticked, Start = Position]), Arrives]), Halted0, Rounds),
      Stops = and([Start =< Position, Status \= GoOn]),
      Next is Position + 1
    },
    (   { get_dict(kind, Node, preemptive_selector) }
    ->  pushed_by(acts, visit(Child, Link, ChildTicked, Status), Acts),
        shared(acted, or(Acts), Acted),
        push(acts, Acted),
        shared(halts, or([Halted0, Acted]), Halted)
    ;   visit(Child, Link, ChildTicked, Status),
        { Halted = Halted0 }
    ),
    links(Children, Next, and([ChildTicked, Status = GoOn]), Chain, visit(Ticked, Halted, Rounds),
          Statuses, Positions).

parallel(Successes, Failures, Kind, Node, Visit, Status) -->
    { get_dict(children, Node, Children) },
    foldl(branch(Kind, Node, Visit), Children, Memories, Outcomes),
    { at_least(Failures, failure, Outcomes, Fails),
      at_least(Successes, success, Outcomes, Succeeds),
      at_least(1, running, Outcomes, Runs),
      Sketch = cases([Fails-symbol(failure), Succeeds-symbol(success), Runs-symbol(running)],
                     symbol(failure))
    },
    (   { Kind == none }
    ->  { Status = Sketch }
    ;   shared(outcome, Sketch, Status),
        foldl(keep_running(Status), Memories, Outcomes)
    ).

branch(Kind, Node, Visit, Child, Memory, Outcome) -->
    { status_type(Type),
      atom_concat(had, Child, Suffix),
      Open = (Before = symbol(running))
    },
    recall(Kind, Node, Visit, Suffix, Type, symbol(running), Memory, Before),
    visit_if(Open, Child, Visit, Status),
    shared(has, cases([Open-Status], Before), Outcome).

at_least(Quorum, Status, Outcomes, at_least(Quorum, Tests)) :-
    maplist(has_status(Status), Outcomes, Tests).

has_status(Status, Outcome, Outcome = symbol(Status)).

random_selector(Weights, Node, Visit, cases(Stops, symbol(failure))) -->
    { get_dict(children, Node, All),
      pairs_keys_values(Weighted, Weights, All),
      findall(Child, (member(Weight-Child, Weighted), Weight > 0), Children),
      length(Children, Count)
    },
    recall(partial, Node, Visit, stays_at, range(0, Count), 0, Memory, Resumed),
    foldl(recall_tried(Node, Visit), Children, Memories, Tried),
    draws(Children, Children-must_try, Resumed, Tried, Visit, Stops, Draws),
    keep_drawn([Memory|Memories], Draws).

recall_tried(Node, Visit, Child, Memory, Tried) -->
    { atom_concat(tried, Child, Suffix) },
    recall(partial, Node, Visit, Suffix, boolean, false, Memory, Tried).

keep_drawn([], _) -->
    [].
keep_drawn([Memory|Memories], Draws) -->
    { maplist(first_column, Draws, Pairs, Rest) },
    (   { append(Earlier, [_-Last], Pairs) }
    ->  keep(Memory, cases(Earlier, Last))
    ;   keep(Memory, 0)
    ),
    keep_drawn(Memories, Rest).

first_column(Runs-[Value|Values], Runs-Value, Runs-Values).

%   Children may affect each other, so each draw has a copy of every child, and ticks the one at
%   the position drawn, or none if that is 0. Draws has `Runs-[Position|Tried]` for each draw.

draws([], _, _, _, _, [], []) -->
    [].
draws([_|Later], Children-Duty, Resumed, Tried0, Visit,
      [or([Drawn = 0, Status \= symbol(failure)])-Status|Stops],
      [(Status = symbol(running))-[Drawn|Tried]|Draws]) -->
    { findall(Position, nth1(Position, Children, _), Positions) },
    draw(Duty, Resumed, Positions, Tried0, Drawn),
    foldl(visit_drawn(Visit, Drawn), Children, Positions, Statuses),
    shared(result, cases(Statuses, symbol(failure)), Status),
    foldl(tried(Drawn), Positions, Tried0, Tried),
    { Visit = visit(Ticked, Halted, Rounds) },
    shared(goes_on, and([Ticked, Drawn \= 0, Status = symbol(failure)]), GoesOn),
    draws(Later, Children-Duty, 0, Tried, visit(GoesOn, Halted, Rounds), Stops, Draws).

%   A choice of a child that has been tried stands for the first untried one, or for giving up.

draw(Duty, Resumed, Positions, Tried, Drawn) -->
    { length(Positions, Count),
      maplist(untried, Positions, Tried, Untried),
      (   Duty == must_try
      ->  Lowest = 1, Otherwise = cases(Untried, 0)
      ;   Lowest = 0, Otherwise = 0
      )
    },
    choose(picks, range(Lowest, Count), Pick),
    { maplist(picked(Pick), Untried, Picked) },
    shared(draws, cases([(Resumed \= 0)-Resumed|Picked], Otherwise), Drawn).

untried(Position, Tried, not(Tried)-Position).

picked(Pick, Untried-Position, and([Pick = Position, Untried])-Position).

visit_drawn(Visit, Drawn, Child, Position, (Drawn = Position)-Status) -->
    visit_if(Drawn = Position, Child, Visit, Status).

tried(Drawn, Position, Before, After) -->
    shared(tried, or([Before, Drawn = Position]), After).

loop(0, _, GoOn, _, _, GoOn) -->
    !.
loop(inf, _, GoOn, Node, Visit, cases([(Status = GoOn)-symbol(running)], Status)) -->
    !,
    visit_child(true, Node, Visit, Status).
loop(Limit, Pace, GoOn, Node, Visit, Outcome) -->
    { Highest is Limit - 1 },
    (   { \+ fits_smv(Limit) }
    ->  refuse(integers(0, Limit))
    ;   { Limit > 1 }
    ->  recall(partial, Node, Visit, rounds, range(0, Highest), 0, Memory, Done)
    ;   { Memory = none, Done = 0 }
    ),
    (   { Pace == per_tick }
    ->  visit_child(true, Node, Visit, Status),
        { Again = and([Status = GoOn, Done < Highest]),
          Outcome = cases([Again-symbol(running)], Status)
        },
        keep(Memory, cases([Again-(Done + 1)], Done))
    ;   { get_dict(children, Node, [Child]),
          Outcome = cases(Statuses, GoOn)
        },
        rounds(0, loop(Child, Limit, Done, GoOn), Visit, Statuses, Counts),
        keep(Memory, cases(Counts, 0))
    ).

%   Round is counted from the first of this tick. Later ones find the child finished.

rounds(Round, Loop, visit(Reached, Halted, Outer), Statuses, Counts) -->
    { Loop = loop(Child, Limit, Done, GoOn),
      Left is Limit - Round,
      simplified(and([Reached, Done < Left]), Due)
    },
    (   { Due == false }
    ->  { Statuses = [], Counts = [] }
    ;   visit(Child, visit(Due, Halted, [Round|Outer]), Ticked, Status),
        { Stops = and([Done < Left, Status \= GoOn]),
          Statuses = [Stops-Status|LaterStatuses],
          Counts = [Stops-(Done + Round)|LaterCounts],
          Next is Round + 1
        },
        rounds(Next, Loop, visit(and([Ticked, Status = GoOn]), true, Outer), LaterStatuses,
               LaterCounts)
    ).
