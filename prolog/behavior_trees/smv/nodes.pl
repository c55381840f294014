:- module(bt_smv_nodes,
          [ tick_root//0
          ]).
:- use_module(library(apply), [foldl/5, foldl/6, maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(cells, [fits_smv/1]).
:- use_module(circuit,
              [ at_site//3, choose//3, define//3, emit//2, field//2, local_stem//2, push//2,
                pushed_by//3, refuse//1, set_field//2, share//3
              ]).
:- use_module(custom, [custom_node//3]).
:- use_module(memory, [close_memories//0, keep//2, keep_running//3, kept_while//2, recall//5]).
:- use_module(statements, [evaluate//3, execute//2]).
:- use_module(terms, [simplified/2]).
:- use_module(timers, [age_cooldowns//0, cooldown_over//4, start_cooldown//3, timer//3]).

/** <module> One tick of each kind of node, as SMV definitions

A node may be visited several times in a tick, as in a loop. A visit is a dict:

  | node   | its entry in the node table |
  | ticked | a term that is true if the visit takes place |
  | halted | a term that is true if the node was halted, or finished, earlier in the same tick |
  | rounds | the numbers of the rounds of the enclosing loops |

The status of a visit means something only where `ticked` is true.
*/

%!  tick_root// is det.
%
%   Leaves `Id-(Ticked-Status)` for each visit in the circuit's `visits`.

tick_root -->
    visit(1, visit{ticked:true, halted:false, rounds:[]}, _, _),
    close_memories,
    age_cooldowns.

%   Visits node Id. In Request, `ticked` is still a raw term.

visit(Id, Request, Ticked, Status) -->
    { visit{ticked:Reached, rounds:Rounds} :< Request },
    (   { simplified(Reached, false) }
    ->  { Ticked = false, Status = symbol(failure) }
    ;   field(nodes, Nodes),
        field(site, Outer),
        { arg(Id, Nodes, Node) },
        at_site(Id, Rounds, Node.stem),
        emit(definitions, comment(Node.source)),
        named(ticked, Reached, Ticked),
        { put_dict(_{node:Node, ticked:Ticked}, Request, Visit) },
        kept_while(status(Visit, Status), and([Ticked, Status = symbol(running)])),
        push(visits, Id-(Ticked-Status)),
        set_field(site, Outer)
    ).

status(Visit, Status) -->
    (   decide(Visit.node.kind, Visit, Raw)
    ->  named(status, Raw, Status)
    ;   refuse(node(Visit.node.source))
    ).

named(Suffix, Raw, Term) -->
    local_stem(Suffix, Stem),
    define(Stem, Raw, Term).

shared(Suffix, Raw, Term) -->
    local_stem(Suffix, Stem),
    share(Stem, Raw, Term).

visit_if(Test, Id, Visit, Status) -->
    visit(Id, Visit.put(ticked, and([Visit.ticked, Test])), _, Status).

visit_child(Test, Visit, Status) -->
    { [Child] = Visit.node.children },
    visit_if(Test, Child, Visit, Status).

status_type(set([symbol(failure), symbol(running), symbol(success)])).

succeed_if(Test, cases([Test-symbol(success)], symbol(failure))).

%   Fails for a node that the export does not know, or whose parameter is read at run time.

decide(condition(_), _, Status) -->
    choose(holds, boolean, Holds),
    { succeed_if(Holds, Status) }.
decide(custom(_), Visit, Status) -->
    custom_node(visit, Visit, Status).
decide(action(_), Visit, Status) -->
    push(acts, Visit.ticked),
    { status_type(Type) },
    choose(returns, Type, Status).
decide(check(Expression), Visit, Status) -->
    evaluate(Visit.ticked, Expression, Holds),
    { succeed_if(Holds, Status) }.
decide(update(Statements, Expression), Visit, Status) -->
    push(acts, Visit.ticked),
    execute(Visit.ticked, Statements),
    evaluate(Visit.ticked, Expression, Status).
decide(sequence(Memory), Visit, Status) -->
    chain(symbol(success), Memory, Visit, Status).
decide(selector(Memory), Visit, Status) -->
    chain(symbol(failure), Memory, Visit, Status).
decide(preemptive_selector, Visit, Status) -->
    chain(symbol(failure), none, Visit, Status).
decide(parallel(Successes, Failures, Memory), Visit, Status) -->
    parallel(Successes, Failures, Memory, Visit, Status).
decide(if_then_else, Visit,
       cases([(Test = symbol(success))-Then, (Test = symbol(failure))-Else], symbol(running))) -->
    { [TestId, ThenId, ElseId] = Visit.node.children },
    visit(TestId, Visit, _, Test),
    visit_if(Test = symbol(success), ThenId, Visit, Then),
    visit_if(Test = symbol(failure), ElseId, Visit, Else).
decide(random_selector(Weights), Visit, Status) -->
    random_selector(Weights, Visit, Status).
decide(utility_selector(_), Visit, cases(Statuses, symbol(failure))) -->
    { Children = Visit.node.children,
      findall(false, member(_, Children), Tried)
    },
    draws(Children, Children-may_stop, 0, Tried, Visit, Statuses, _).
decide(remap(OnSuccess, OnFailure, OnRunning), Visit, cases(Changes, Status)) -->
    visit_child(true, Visit, Status),
    { findall((Status = symbol(From))-symbol(To),
              ( member(From-To, [success-OnSuccess, failure-OnFailure, running-OnRunning]),
                From \== To
              ),
              Changes)
    }.
decide(repeat(Rounds, Pace), Visit, Status) -->
    loop(Rounds, Pace, symbol(success), Visit, Status).
decide(retry(Rounds, Pace), Visit, Status) -->
    loop(Rounds, Pace, symbol(failure), Visit, Status).
decide(one_shot(Mode), Visit, cases([Open-Status], Latch)) -->
    { status_type(Type),
      latches(Mode, Status, Latches),
      Open = (Latch = symbol(running))
    },
    recall(latch, Visit, slot(outcome, Type, symbol(running)), Memory, Latch),
    visit_child(Open, Visit, Status),
    keep(Memory, cases([and([Open, Latches])-Status], Latch)).
decide(wait(Seconds), Visit, cases([Expired-symbol(success)], symbol(running))) -->
    timer(Seconds, Visit, Expired).
decide(timeout(Seconds), Visit,
       cases([and([Status = symbol(running), Expired])-symbol(failure)], Status)) -->
    visit_child(true, Visit, Status),
    timer(Seconds, Visit, Expired).
decide(delay(Seconds), Visit, cases([Over-Status], symbol(running))) -->
    timer(Seconds, Visit, Expired),
    recall(partial, Visit, slot(was_over, boolean, false), Memory, WasOver),
    shared(over, or([WasOver, Expired]), Over),
    keep(Memory, Over),
    visit_child(Over, Visit, Status).
decide(cooldown(Seconds), Visit, cases([Ready-Status], symbol(failure))) -->
    cooldown_over(Seconds, Visit, Cooldown, Ready),
    visit_child(Ready, Visit, Status),
    start_cooldown(Cooldown, Ready, Status = symbol(success)).

latches(success_only, Status, Status = symbol(success)).
latches(failure_only, Status, Status = symbol(failure)).
latches(success_failure, _, true).

chain(GoOn, Kind, Visit, Status) -->
    { Children = Visit.node.children,
      length(Children, Count)
    },
    (   { Count > 1 }
    ->  recall(Kind, Visit, slot(resumes_at, range(1, Count), 1), Memory, Start)
    ;   { Memory = none, Start = 1 }
    ),
    links(Children, 1, false, GoOn-Start, Visit, Statuses, Positions),
    (   { Memory == none }
    ->  { Status = cases(Statuses, GoOn) }
    ;   shared(outcome, cases(Statuses, GoOn), Status),
        keep_running(Status, Memory, cases(Positions, 1))
    ).

%   A child is ticked if the chain starts at it, or if Arrives: the child before it gave GoOn.

links([], _, _, _, _, [], []) -->
    [].
links([Child|Children], Position, Arrives, GoOn-Start, Visit,
      [Stops-Status|Statuses], [Stops-Position|Positions]) -->
    { Link = Visit.put(ticked, or([and([Visit.ticked, Start = Position]), Arrives])),
      Stops = and([Start =< Position, Status \= GoOn]),
      Next is Position + 1
    },
    (   { Visit.node.kind == preemptive_selector }
    ->  pushed_by(acts, visit(Child, Link, Ticked, Status), Acts),
        shared(acted, or(Acts), Acted),
        push(acts, Acted),
        shared(halts, or([Visit.halted, Acted]), Halted)
    ;   visit(Child, Link, Ticked, Status),
        { Halted = Visit.halted }
    ),
    links(Children, Next, and([Ticked, Status = GoOn]), GoOn-Start, Visit.put(halted, Halted),
          Statuses, Positions).

parallel(Successes, Failures, Kind, Visit, Status) -->
    { Children = Visit.node.children },
    foldl(branch(Kind, Visit), Children, Memories, Outcomes),
    { at_least(Failures, failure, Outcomes, Fails),
      at_least(Successes, success, Outcomes, Succeeds),
      at_least(1, running, Outcomes, Runs),
      Raw = cases([Fails-symbol(failure), Succeeds-symbol(success), Runs-symbol(running)],
                     symbol(failure))
    },
    (   { Kind == none }
    ->  { Status = Raw }
    ;   shared(outcome, Raw, Status),
        foldl(keep_running(Status), Memories, Outcomes)
    ).

branch(Kind, Visit, Child, Memory, Outcome) -->
    { status_type(Type),
      atom_concat(had, Child, Suffix),
      Open = (Before = symbol(running))
    },
    recall(Kind, Visit, slot(Suffix, Type, symbol(running)), Memory, Before),
    visit_if(Open, Child, Visit, Status),
    shared(has, cases([Open-Status], Before), Outcome).

at_least(Quorum, Status, Outcomes, at_least(Quorum, Tests)) :-
    maplist(has_status(Status), Outcomes, Tests).

has_status(Status, Outcome, Outcome = symbol(Status)).

random_selector(Weights, Visit, cases(Stops, symbol(failure))) -->
    { maplist(number, Weights),
      pairs_keys_values(Weighted, Weights, Visit.node.children),
      findall(Child, (member(Weight-Child, Weighted), Weight > 0), Children),
      length(Children, Count)
    },
    recall(partial, Visit, slot(stays_at, range(0, Count), 0), Memory, Resumed),
    foldl(recall_tried(Visit), Children, Memories, Tried),
    draws(Children, Children-must_try, Resumed, Tried, Visit, Stops, Draws),
    keep_drawn([Memory|Memories], Draws).

recall_tried(Visit, Child, Memory, Tried) -->
    { atom_concat(tried, Child, Suffix) },
    recall(partial, Visit, slot(Suffix, boolean, false), Memory, Tried).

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
draws([_|Later], Children-Policy, Resumed, Tried0, Visit,
      [or([Drawn = 0, Status \= symbol(failure)])-Status|Stops],
      [(Status = symbol(running))-[Drawn|Tried]|Draws]) -->
    { findall(Position, nth1(Position, Children, _), Positions) },
    draw(Policy, Resumed, Positions, Tried0, Drawn),
    foldl(visit_drawn(Visit, Drawn), Children, Positions, Statuses),
    shared(result, cases(Statuses, symbol(failure)), Status),
    foldl(tried(Drawn), Positions, Tried0, Tried),
    shared(goes_on, and([Visit.ticked, Drawn \= 0, Status = symbol(failure)]), GoesOn),
    draws(Later, Children-Policy, 0, Tried, Visit.put(ticked, GoesOn), Stops, Draws).

%   The model may pick a child that has been tried. That counts as the first untried child under
%   `must_try`, and as trying no more under `may_stop`.

draw(Policy, Resumed, Positions, Tried, Drawn) -->
    { length(Positions, Count),
      maplist(untried, Positions, Tried, Untried),
      (   Policy == must_try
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

loop(0, _, GoOn, _, GoOn) -->
    !.
loop(inf, _, GoOn, Visit, cases([(Status = GoOn)-symbol(running)], Status)) -->
    !,
    visit_child(true, Visit, Status).
loop(Limit, Pace, GoOn, Visit, Outcome) -->
    { integer(Limit),
      Highest is Limit - 1
    },
    (   { \+ fits_smv(Limit) }
    ->  refuse(integers(0, Limit))
    ;   { Limit > 1 }
    ->  recall(partial, Visit, slot(rounds, range(0, Highest), 0), Memory, Done)
    ;   { Memory = none, Done = 0 }
    ),
    (   { Pace == per_tick }
    ->  visit_child(true, Visit, Status),
        { Again = and([Status = GoOn, Done < Highest]),
          Outcome = cases([Again-symbol(running)], Status)
        },
        keep(Memory, cases([Again-(Done + 1)], Done))
    ;   { Outcome = cases(Statuses, GoOn) },
        rounds(0, loop(Limit, Done, GoOn), Visit, Statuses, Counts),
        keep(Memory, cases(Counts, 0))
    ).

%   Round 0 is the first of this tick. In a later one the child has finished, and starts afresh.

rounds(Round, Loop, Visit, Statuses, Counts) -->
    { Loop = loop(Limit, Done, GoOn),
      [Child] = Visit.node.children,
      Left is Limit - Round,
      simplified(and([Visit.ticked, Done < Left]), Due)
    },
    (   { Due == false }
    ->  { Statuses = [], Counts = [] }
    ;   visit(Child, Visit.put(_{ticked:Due, rounds:[Round|Visit.rounds]}), Ticked, Status),
        { Stops = and([Done < Left, Status \= GoOn]),
          Statuses = [Stops-Status|LaterStatuses],
          Counts = [Stops-(Done + Round)|LaterCounts],
          Next is Round + 1
        },
        rounds(Next, Loop, Visit.put(_{ticked:and([Ticked, Status = GoOn]), halted:true}),
               LaterStatuses, LaterCounts)
    ).
