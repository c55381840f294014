:- module(bt_monitor_recorded,
          [ recorded_verdict/4          % +Tree, +Ticks, :Spec, -Verdict
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, maplist/2, maplist/3]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, list_to_assoc/2, put_assoc/4]).
:- use_module(library(error), [domain_error/2]).
:- use_module(library(lists), [append/3, member/2, nth0/3]).
:- use_module('../trace/shape', [node_with_source/3, scopes_around/3, shape_node/3, tree_shape/2]).
:- use_module('../trace/ticks', [must_be_ticks/2, tick_shape/3]).
:- use_module(foreign, [make_replay/3, make_watch/3, replay_tick/6]).
:- use_module(members, [must_not_read_others/3]).
:- use_module(questions, [ask_at_end/5, ask_at_start/3, nodes_in_question/3, questions/2]).
:- use_module(recorded_facts, [change_facts/2, with_recorded_facts/4]).
:- use_module(recorded_model, [model_node/2, recording_model/3]).
:- use_module(tables, [compiled_monitor/3, final_state/2]).

/** <module> A monitor over recorded ticks

The recorded writes go to an agent that is never ticked, and the code that watches a live agent
reads them there.
*/

:- meta_predicate recorded_verdict(+, +, :, -).

%!  recorded_verdict(+Tree, +Ticks:list, :Spec, -Verdict) is det.

recorded_verdict(Tree, Ticks, Spec, Verdict) :-
    tree_shape(Tree, Shape),
    must_be_ticks(Shape, Ticks),
    recording_model(Tree, Ticks, Model),
    must_have_first_values(Model, Ticks),
    compiled_monitor(Model, Spec, Monitor),
    must_not_read_others(any, Model, Monitor),
    Monitor = monitor(Plain, Key, Problem0, Goals, Tables),
    without_nodes(Problem0, Probes, Problem),
    model{program:Program, variables:Variables} :< Model,
    make_watch(Program, monitor(Plain, Key, Problem, [], Tables), Watch),
    make_replay(Program, Watch, Handle),
    convlist(recorded_variable(Variables), Variables, Pairs),
    list_to_assoc(Pairs, Places),
    questions(Goals, Questions),
    Replay = replay{handle:Handle, places:Places, probes:Probes, questions:Questions, shape:Shape},
    with_recorded_facts(Plain, Goals, Ticks, replay_all(Ticks, Replay, Verdict)).

% The visits are looked up here, since the nodes of a loaded trace are in no program.
without_nodes(problem(Formulas, Specs, Tests, Probes), Probes,
              problem(Formulas, Specs, Tests, Inputs)) :-
    findall(probe([], []), member(_, Probes), Inputs).

replay_all(Ticks, Replay, Verdict, Facts) :-
    replayed(Ticks, Replay.put(facts, Facts), [], Verdict).

% Without them the variables would be taken to have their initial values.
must_have_first_values(Model, Ticks) :-
    get_dict(variables, Model, Variables),
    (   Ticks = [tick(Number, _, Events)|_],
        member(variable(_, Key, Side, persistent, _, _), Variables),
        memberchk(Side, [blackboard, environment, shared]),
        \+ memberchk(value(Key, _), Events)
    ->  format(atom(Why), 'tick ~d does not give the first value of ~q', [Number, Key]),
        throw(error(domain_error(start_of_trace, Number), context(_, Why)))
    ;   true
    ).

% A trace has the verdict of a declared monitor, and not its states.
recorded_variable(Variables, variable(_, Name, monitor, derived, _, _), Pair), atom(Name) =>
    memberchk(variable(Id, monitor(Name, _), _, _, array(Count, _), _), Variables),
    Pair = Name-verdict(Id, Count).
recorded_variable(_, variable(Id, Key, _, Storage, _, _), Pair) =>
    Storage \== derived,
    Pair = Key-stored(Id).

% Unread has the changes that the ticks with an error have made since the last whole tick.
replayed([], _, _, pending).
replayed([tick(Number, Status, Events)|Ticks], Replay, Unread, Verdict) :-
    (   Status == error
    ->  append(Unread, Events, More),
        replayed(Ticks, Replay, More, Verdict)
    ;   split_at_start(Events, Opening, During),
        append(Unread, Opening, Earlier),
        tick_verdict(Replay, tick(Number, Status, Events), Earlier, During, Now),
        (   Now == pending
        ->  replayed(Ticks, Replay, [], Verdict)
        ;   Verdict = Now
        )
    ).

% The events of a tick open with what happened since the one before, such as a halt.
split_at_start(Events, Opening, During) :-
    append(Opening, During, Events),
    During = [enter(_)|_],
    \+ memberchk(halted(_, halt_agent), During),
    \+ memberchk(tick_begins, During),
    !.
split_at_start(Events, Events, []).

tick_verdict(Replay, Tick, Earlier, During, Verdict) :-
    replay{handle:Handle, places:Places, probes:Probes} :< Replay,
    Tick = tick(Number, _, _),
    (   Probes \== [],
        memberchk(truncated, During)
    ->  domain_error(tick_with_all_visits, Number)
    ;   true
    ),
    maplist(convlist(write_of(Places)), [Earlier, During], [EarlierWrites, Writes]),
    truths(Replay, Tick, Earlier, During, Truths),
    findall(Input, ( nth0(Input, Probes, Probe), is_met(Probe, During) ), Inputs, Truths),
    replay_tick(Handle, Number, EarlierWrites, Writes, Inputs, Verdict).

truths(Replay, Tick, Earlier, During, Truths) :-
    replay{questions:Questions, facts:Facts, shape:Shape} :< Replay,
    change_facts(Facts, Earlier),
    ask_at_start(Questions, behavior_trees, Solutions),
    change_facts(Facts, During),
    (   Questions = questions(_, [], _, _)
    ->  Visits = []
    ;   tick_shape(Shape, Tick, WithPlans),
        empty_assoc(None),
        phrase(visits(During, None, WithPlans, Questions), Visits)
    ),
    ask_at_end(Questions, behavior_trees, Solutions, Visits, Truths).

% Called has the latest term of each node with variables.
visits([], _, _, _) -->
    [].
visits([Event|Events], Called0, Shape, Questions) -->
    (   { ( Event = called(Id, Source) ; Event = returned(Id, Source) ) }
    ->  { put_assoc(Id, Called0, Source, Called) }
    ;   { Called = Called0 },
        (   { ( Event = leave(Id, Outcome) ; Event = halted(Id, _), Outcome = halted ) }
        ->  visit(Id, Outcome, Called, Shape, Questions)
        ;   []
        )
    ),
    visits(Events, Called, Shape, Questions).

visit(Id, Outcome, Called, Shape, Questions) -->
    { shape_node(Shape, Id, Written),
      (   get_assoc(Id, Called, Source)
      ->  node_with_source(Written, Source, Recorded)
      ;   Recorded = Written
      ),
      model_node(Recorded, Node),
      arg(2, Node, Parent),
      ( Parent == 0 -> Scopes = [] ; scopes_around(Shape, Parent, Scopes) ),
      foldl(in_scope, Scopes, [Node], Nodes),
      nodes_in_question(Questions, model{nodes:Nodes}, Pairs)
    },
    (   { memberchk(Id-Description, Pairs) }
    ->  [visit(Description, Outcome, _)]
    ;   []
    ).

% Puts a scope/2 above the first node, under an id that no node has.
in_scope(Name, [node(Id, _, Kind, Labels, Source)|Below],
         [ node(above(Id), 0, scope, [], scope(Name)), node(Id, above(Id), Kind, Labels, Source)
         | Below
         ]).

write_of(Places, Event, Write) :-
    event_setting(Event, Key, Value),
    get_assoc(Key, Places, Place),
    stored_as(Place, Value, Write).

event_setting(value(Key, Value), Key, Value).
event_setting(changed(Key, _, Value), Key, Value).
event_setting(added(Key, Value), Key, Value).

stored_as(stored(Id), Value, Id-Value).
stored_as(verdict(Id, Count), Verdict, Id-States) :-
    (   final_state(Verdict, State)
    ->  true
    ;   State = 0
    ),
    length(States, Count),
    maplist(=(State), States).

is_met(probe(Ids, Statuses), Events) :-
    member(leave(Id, Status), Events),
    memberchk(Id, Ids),
    memberchk(Status, Statuses),
    !.
is_met(halted(Ids), Events) :-
    member(halt(Id), Events),
    memberchk(Id, Ids),
    !.
