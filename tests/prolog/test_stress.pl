:- module(test_stress, []).
:- use_module(library(plunit)).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(process), [process_create/3, process_wait/2]).
:- use_module(library(random), [random_between/3, random_member/2]).
:- use_module(library(readutil), [read_stream_to_codes/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module(support/rounds, [rounds/2]).

/** <module> Threads, hostile hooks, garbage and exit */

:- dynamic shared/2, under_way/1, broken/1.

behavior_trees:user_condition(coin(N)) :-
    mischief,
    random_between(1, 3, N),
    N > 1.

% Each run of an action has a number, so that a run that ends twice or never shows.
behavior_trees:user_action(work(_), Status) :-
    mischief,
    random_member(Status, [success, failure, running, running]),
    (   first_tick
    ->  (   Status == running
        ->  flag(runs, Run, Run + 1),
            set_action_state(Run),
            assertz(under_way(Run))
        ;   true
        )
    ;   Status == running
    ->  true
    ;   end_run
    ).

behavior_trees:user_halt(work(_)) :-
    end_run.

end_run :-
    (   action_state(Run),
        retract(under_way(Run))
    ->  true
    ;   assertz(broken(ended_twice))
    ).

mischief :-
    random_between(1, 400, Draw),
    (   mischief(Draw, Goal)
    ->  call(Goal)
    ;   true
    ).

mischief(1, throw(mischief)).
mischief(2, abort).
mischief(3, overflow([])).
mischief(4, garbage_collect).
mischief(5, garbage_collect_atoms).
mischief(6, redefine).
mischief(7, operation).
mischief(8, operation).

overflow(List) :-
    overflow([List|List]),
    List == [].

redefine :-
    random_member(Memory, [with_partial_memory, with_true_memory]),
    define_tree(part(X), sequence(Memory, [condition(coin(X)), action(work(X)), action(work(X))])).

define_trees :-
    redefine,
    define_tree(whole, selector([ sequence([condition(coin(A)), action(work(A))]),
                                  sequence([condition(coin(B)), action(work(B))]),
                                  parallel(success_on_all, [insert(part(_)), insert(part(_))])
                                ])).

some_agent(Agent) :-
    random_between(0, 3, Slot),
    (   shared(Slot, Found)
    ->  Agent = Found
    ;   Agent = whole
    ).

operation :-
    some_agent(Agent),
    random_between(1, 24, Draw),
    (   operation(Draw, Agent, Goal)
    ->  call(Goal)
    ;   tick(Agent, _)
    ).

operation(1, Agent, halt_agent(Agent)).
operation(2, Agent, reset_agent(Agent)).
operation(3, Agent, save_agent(Agent, _)).
operation(4, Agent, blackboard_get(Agent, key, _) -> true ; true).
operation(5, _, redefine).
operation(6, Agent, free_agent(Agent)).
operation(7, _, ( new_agent(whole, New), random_between(1, 3, Slot), asserta(shared(Slot, New)) )).

expected(mischief).
expected(error(resource_error(_), _)).
expected(error(existence_error(agent, _), _)).
expected(error(permission_error(_, agent, _), _)).

% An abort ends its thread, so the work comes in short shifts.
worker(Seed, Shifts) :-
    forall(between(1, Shifts, Shift),
           ( thread_create(shift(Seed * 100_000 + Shift), Thread, [stack_limit(1_000_000)]),
             thread_join(Thread, Outcome),
             (   memberchk(Outcome, [true, exception('$aborted'), exception(unwind(abort))])
             ->  true
             ;   assertz(broken(Outcome))
             )
           )).

shift(Expression) :-
    Seed is Expression,
    set_random(seed(Seed)),
    forall(between(1, 100, _),
           catch(operation, Error, ( expected(Error) -> true ; throw(Error) ))).

live_handles(Count) :-
    garbage_collect,
    garbage_collect_clauses,
    garbage_collect_atoms,
    aggregate_all(count, ( member(Type, [bt_agent, bt_program]), current_blob(_, Type) ), Count).

:- begin_tests(stress).

test(every_run_ends_once_whatever_threads_and_hooks_do, Broken-Left == []-[]) :-
    define_trees,
    rounds(40, Shifts),
    findall(Thread, ( between(1, 4, Seed), thread_create(worker(Seed, Shifts), Thread) ), Threads),
    maplist(thread_join, Threads),
    forall(current_agent(Agent), free_agent(Agent)),
    free_agent(whole),
    flag(runs, Runs, Runs),
    Runs > Shifts,
    findall(What, broken(What), Broken),
    findall(Run, under_way(Run), Left).

test(dropped_agents_and_trees_are_collected) :-
    forall(between(1, 3000, N),
           ( define_tree(dropped, action(work(N))),
             new_agent(dropped, _)
           )),
    live_handles(Count),
    Count < 1000.

test(exit_is_clean_with_live_agents_and_threads, Status-Printed == exit(0)-[]) :-
    module_property(behavior_trees, file(Library)),
    Goal = "assertz((behavior_trees:user_action(nap, S) :- run_in_thread(sleep(60), S))),
            define_tree(a, action(nap)), tick(a, _),
            define_tree(b, repeat(1000000, repeat(1000000, update([])))),
            new_population(b, 100000, P),
            forall(member(G, [tick_population(P, [threads(2)]), tick(b, _)]),
                   ( thread_create(( thread_send_message(main, begun), G ), _, [detached(true)]),
                     thread_get_message(begun) )),
            sleep(0.1)",
    current_prolog_flag(executable, Swipl),
    process_create(Swipl, ['-q', '-g', Goal, '-t', halt, Library],
                   [stderr(pipe(Out)), process(Pid)]),
    call_cleanup(read_stream_to_codes(Out, Printed), close(Out)),
    process_wait(Pid, Status).

:- end_tests(stress).
