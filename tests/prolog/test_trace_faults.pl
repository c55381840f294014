:- module(test_trace_faults, []).
:- use_module(library(plunit)).
:- use_module(library(time), [call_with_time_limit/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/draw').
:- use_module('../../prolog/behavior_trees/trace').
:- use_module(support/rounds).
:- use_module(support/trace_tools).

/** <module> Traces and pictures under time limits, and when agents are freed
*/

behavior_trees:user_action(go(_), failure).

counter :-
    define_tree(t, update([n := n + 1], running), [blackboard([var(n, integer, 0)])]).

open_streams(Count) :-
    aggregate_all(count, stream_property(_, file_name(_)), Count).

% The limit falls at a random moment of one of the calls. It must arrive, so this must end.
:- meta_predicate interrupted(0, +).
interrupted(Goal, Longest) :-
    Limit is random_float * Longest,
    get_time(Start),
    catch(call_with_time_limit(Limit, ( repeat, once(Goal), get_time(Now), Now > Start + 20 )),
          time_limit_exceeded, Arrived = true),
    assertion(Arrived == true).

:- begin_tests(time_limits, [setup(set_random(seed(13)))]).

writer(trace, Ticks, File, save_trace(t, Ticks, File)).
writer(dot, Ticks, File, draw_tree(t, File, [ticks(Ticks)])).

test(a_file_is_the_old_one_or_the_whole_new_one, forall(writer(Extension, Ticks, File, Goal))) :-
    findall(action(go(I)), between(1, 20, I), Leaves),
    define_tree(t, selector(Leaves)),
    traced(t, 4, Ticks),
    scratch_file(Extension, File),
    call(Goal),
    file_text(File, Whole),
    open_streams(Streams),
    rounds(30, Rounds),
    forall(between(1, Rounds, _),
           ( save_bytes(File, `old`),
             interrupted(Goal, 0.01),
             file_text(File, Text),
             assertion(memberchk(Text, ["old", Whole]))
           )),
    assertion(open_streams(Streams)).

test(a_streamed_trace_has_every_tick, cleanup(stop_trace(t))) :-
    counter,
    scratch_file(trace, File),
    start_trace(t, [file(File), keep(1), timing(false)]),
    rounds(150, Rounds),
    forall(between(1, Rounds, _), interrupted(tick(t, _), 0.001)),
    load_trace(File, _, Ticks),
    findall(New, ( member(tick(_, _, Events), Ticks), member(changed(n, _, New), Events) ), Counts),
    blackboard_get(t, n, Last),
    assertion(numlist(1, Last, Counts)),
    assertion(forall(nth1(Number, Ticks, Tick), arg(1, Tick, Number))).

test(starting_and_stopping_leave_no_stream) :-
    counter,
    scratch_file(trace, File),
    open_streams(Streams),
    rounds(100, Rounds),
    forall(between(1, Rounds, _),
           ( interrupted(( start_trace(t, [file(File)]), tick(t, _), stop_trace(t) ), 0.002),
             stop_trace(t),
             assertion(open_streams(Streams))
           )).

:- end_tests(time_limits).

:- begin_tests(ending).

test(a_start_that_fails_changes_nothing, cleanup(stop_trace(t))) :-
    counter,
    new_agent(t, Freed),
    free_agent(Freed),
    scratch_file(trace, File),
    save_bytes(File, `old`),
    start_trace(t),
    forall(member(Agent-Options, [ t-[file(File), keep(many)], t-[file(File), facts([no/1])],
                                   Freed-[file(File)], t-[file('/no/such/directory/file')]
                                 ]),
           assertion(\+ catch(start_trace(Agent, Options), error(_, _), fail))),
    tick(t, _),
    assertion(agent_trace(t, [_])),
    assertion(file_text(File, "old")).

% ending(Agent, Goal that makes it, Goal that ends it)
ending(Agent, new_agent(t, Agent), free_agent(Agent)).
ending(Agent, ( new_population(t, 3, All), population_agent(All, 2, Agent) ), free_population(All)).
ending(t, true, define_tree(t, update([]))).

test(the_end_of_an_agent_closes_its_file_and_leaves_its_ticks, forall(ending(Agent, Make, End))) :-
    counter,
    scratch_file(trace, File),
    open_streams(Streams),
    call(Make),
    start_trace(Agent, [file(File)]),
    tick(Agent, _),
    call(End),
    assertion(open_streams(Streams)),
    agent_trace(Agent, Ticks),
    assertion(load_trace(File, _, Ticks)),
    assertion(( Ticks = [tick(_, _, Events)], last(Events, afterwards([halt(1)|_])) )),
    stop_trace(Agent),
    assertion(\+ catch(agent_trace(Agent, _), error(existence_error(trace, _), _), fail)).

% Each trace holds a mutex as a value, so that the live ones can be counted.
test(the_ticks_of_a_freed_agent_go_with_its_handle) :-
    aggregate_all(count, mutex_property(_, status(_)), Before),
    forall(between(1, 100, _),
           ( mutex_create(Mutex),
             define_tree(t, action(go(1))),
             new_agent(t, Agent),
             blackboard_set(Agent, mutex, Mutex),
             start_trace(Agent),
             tick(Agent, _),
             free_agent(Agent)
           )),
    forall(between(1, 4, _), ( garbage_collect, garbage_collect_clauses, garbage_collect_atoms )),
    aggregate_all(count, mutex_property(_, status(_)), After),
    assertion(After - Before < 20).

:- end_tests(ending).
