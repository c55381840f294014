:- module(test_verify_sandbox, []).
:- use_module(library(aggregate), [aggregate_all/3, foreach/2]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/2, maplist/3]).
:- use_module(library(clpfd), [(#<)/2, (#=)/2, (in)/2, label/1, op(_, _, _)]).
:- use_module(library(dcg/basics), [integer//1]).
:- use_module(library(lists), [member/2, nth1/3]).
:- use_module(library(persistency), [(persistent)/1, db_attach/2, db_detach/0, op(_, _, _)]).
:- use_module(library(plunit)).
:- use_module(library(prolog_wrap), [current_predicate_wrapper/4]).
:- use_module(library(random), [maybe/0, maybe/1, random_between/3, random_member/2]).
:- use_module(library(thread), [first_solution/3]).
:- use_module(library(yall)).
:- use_module('../../prolog/behavior_trees').
:- use_module('../../prolog/behavior_trees/trace', [with_trace/4]).
:- use_module('../../prolog/behavior_trees/verify').
:- use_module(support/proofs, [decided/5, quietly/2]).
:- use_module(support/rounds, [rounds/2]).

:- dynamic edge/2, link/2, level/1, hidden/1, rule/1, armed/0, bell/0, bell/1, siren/0, siren/1.
:- dynamic stale/1.
:- dynamic wire/1 as incremental.

edge(cell, hall).
level(0).
stale(1).
rule(X) :- level(X), !.
rule(none).

behavior_trees:user_condition(is(Goal)) :-
    call(Goal).
behavior_trees:user_action(do(Goal), success) :-
    call(Goal).
behavior_trees:user_action(keep(Goal, Term), running) :-
    call(Goal),
    set_action_state(Term).

:- multifile user:message_hook/3.

user:message_hook(collision, _, _) :-
    set_level(9).

:- persistent job(id:integer).

:- table reach/2, cheapest(_, min), wins/1, tabled_level/1, top_level(max), tabled_count/1.
:- table route(_, _, lattice(shorter/3)), extent(_, min, max, sum), connected/2.
:- table live/1 as incremental.

reach(X, Y) :- edge(X, Y).
reach(X, Y) :- reach(X, Z), edge(Z, Y).

cheapest(cell, 0).
cheapest(To, Cost) :- cheapest(From, Before), edge(From, To), Cost is Before + 1.

road(From, To, Length) :-
    member(From-To-Length, [a-d-9, a-b-1, b-a-1, b-c-2, c-d-3, b-d-7, d-e-1, a-e-20]).

route(From, To, Length-[To]) :- road(From, To, Length).
route(From, To, Length-[To|Way]) :-
    route(From, Via, Best),
    Best = Before-Way,
    road(Via, To, More),
    Length is Before + More.

shorter(A, B, Best) :- ( A @=< B -> Best = A ; Best = B ).

extent(From, Length, Length, Length) :- road(From, _, Length).

connected(From, To) :- road(From, To, _).
connected(From, To) :- connected(From, Via), road(Via, To, _).

wins(X) :- edge(X, Y), tnot(wins(Y)).

tabled_level(X) :- level(X).

top_level(X) :- level(X).

tabled_count(N) :- blackboard_get(n, N).

live(X) :- wire(X).

size([], Size) => Size = empty.
size([_|Rest], Size), Rest == [] => Size = one.
size(_, Size) => Size = many.

pair(A-B) --> integer(A), ",", integer(B).

digits_around(Separator) --> integer(_), Separator, integer(_).

:- multifile error:has_type/2.

error:has_type(present_level, Level) :-
    level(Level).

set_level(Level) :-
    retractall(level(_)),
    assertz(level(Level)).

:- public ring/2, rings_on/3.

ring(_, _) :-
    flag(listener_calls, Calls, Calls + 1).

rings_on(Action, Action, Clause) :-
    !,
    ring(Action, Clause).
rings_on(_, _, _).

add_edge(From, To) :-
    ( edge(From, To) -> true ; assertz(edge(From, To)) ).

outcome(Root, Spec, Outcome, Assumptions) :-
    define_tree(subject, Root),
    catch(decided(subject, [Spec], [facts([edge/2, level/1, wire/1])], [Outcome], Assumptions),
          error(domain_error(verifiable, Why), _),
          Outcome-Assumptions = refused(Why)-[]).

% A hook and the environment make the same changes in every tick, so the later ones are remembered.
changes_agree(Seed) :-
    set_random(seed(Seed)),
    length(Changes, 8),
    maplist(random_change, Changes),
    copies_agree(Changes).

copies_agree(Changes) :-
    foldl([Change, Before, (Before, ignore(Change))]>>true, Changes, retractall(link(_, _)), Goal),
    findall(Links, ( Goal, links(Links) ), [Expected]),
    retractall(link(_, _)),
    Spec = invariant(goal(( links(Found), Found =@= Expected ))),
    copy_term(Goal, World),
    define_tree(subject, action(do(Goal))),
    decided(subject, [Spec], [facts([link/2])], [holds], _),
    define_tree(subject, check(true)),
    decided(subject, [Spec], [facts([link/2]), environment(World)], [holds], _).

links(Links) :-
    findall(From-To, link(From, To), Links).

random_change(Change) :-
    random_member(A, [1, 2, _]),
    random_member(B, [1, 2, _]),
    Add = assertz(link(A, B)),
    random_member(Change,
                  [ Add, Add, Add, asserta(link(A, B)), retractall(link(A, B)),
                    ( retract(link(A, X)), assertz(link(X, 3)) ),
                    forall(retract(link(A, X)), asserta(link(X, X))),
                    forall(link(X, B), assertz(link(B, X))),
                    ( dif(X, 1), retract(link(X, _)) ),
                    ( clause(link(A, _), true, Reference), Add, erase(Reference) ),
                    snapshot(Add), transaction(Add), transaction(( Add, fail )),
                    ( thread_create(link(A, B), Id), thread_join(Id, true), Add )
                  ]).

:- begin_tests(copies).

test(a_copy_gives_the_answers_of_the_original, forall(program(Goal))) :-
    findall(Goal, Goal, Answers),
    outcome(condition(is((findall(Goal, Goal, Copied), Copied =@= Answers))),
            invariant(status(root, success)), Outcome, Assumptions),
    assertion(Outcome == holds),
    assertion(\+ memberchk(outside(_), Assumptions)).

program(reach(cell, _)).
program(\+ live(_)).
program(cheapest(hall, _)).
program(route(a, _, _)).
program(route(_, e, _)).
program(extent(_, _, _, _)).
program(catch(top_level(0), error(Formal, _), nonvar(Formal))).
program(connected(_, _)).
program(wins(cell)).
program(rule(_)).
program(( member(List, [[], [a], [a, b], _]), size(List, _) )).
program(phrase(pair(_), `1,2`)).
program(setof(X, Y^edge(X, Y), _)).
program(bagof(X, member(X-_, [1-a, 2-b]), _)).
program(aggregate_all(max(X), level(X), _)).
program(maplist([X, Y]>>(Y is X + 1), [1, 2], _)).
program(foldl(plus, [1, 2], 0, _)).
program(( X in 1..3, X #< 3, label([X]) )).
program(( dif(X, a), member(X, [a, b]) )).
program(( freeze(X, level(X)), member(X, [0, 1]) )).
program(catch(atom_length(_, _), error(instantiation_error, _), true)).
program(( member(X, [1, 2]) *-> X > 1 ; true )).
program(format(atom(_), "~w", [a])).
program(with_output_to(string(_), write(a))).
program(clause(rule(none), _)).
program(( between(1, 2, _), snapshot(( set_level(7), rule(7) )), set_level(0) )).
program(( b_setval(scratch, 1), b_getval(scratch, _) )).
program(get_dict(a, point{a:1}, _)).

test(changes_leave_the_clauses_that_they_would_outside) :-
    rounds(60, Rounds),
    forall(between(1, Rounds, Seed), assertion(changes_agree(Seed))).

test(so_does_a_retract_that_a_constraint_rejects) :-
    copies_agree([assertz(link(1, 1)), ( dif(X, 1), retract(link(X, _)) )]).

test(also_as_a_step_of_the_environment, [cleanup(retractall(link(_, _))), Outcome == holds]) :-
    retractall(link(_, _)),
    assertz(link(1, 1)),
    define_tree(subject, check(true)),
    decided(subject, [invariant(\+ goal(link(_, _)))],
            [facts([link/2]), environment(( dif(X, 1), retract(link(X, _)) ; true ))],
            [Outcome], _).

test(the_random_library_is_left_alone, fail) :-
    outcome(action(do(maybe)), invariant(true), holds, _),
    current_predicate_wrapper(random:maybe, _, _, _).

test(a_goal_does_in_the_search_what_it_does_outside,
     [forall(true_goal(Goal)), Outcome-Doubts == holds-[]]) :-
    assertion(Goal),
    outcome(condition(is(Goal)), invariant(status(root, success)), Outcome, Assumptions),
    exclude(subsumes_term(unchanged(_)), Assumptions, Doubts).

true_goal(foreach(member(Text, [`1,2`, `3,4`]), phrase(digits_around(","), Text))).
true_goal(foreach(member(Place, [cell, cell]), edge(Place, hall))).
true_goal(( with_output_to(string(Text), portray_clause(fact)), Text == "fact.\n" )).
true_goal(must_be(present_level, 0)).

test(a_type_of_the_programs_own_follows_the_facts, Outcome == 2) :-
    outcome(action(do(( must_be(present_level, 0), set_level(1) ))), invariant(true), Outcome, _).

:- end_tests(copies).

:- begin_tests(tables).

escape(Abolish, selector([ named(out, condition(is(reach(cell, yard)))),
                           action(do(( maybe -> add_edge(hall, yard), Abolish ; true )))
                         ])).

test(a_table_follows_the_facts, Outcome-Places == 2-[hall]) :-
    escape(abolish_all_tables, Root),
    outcome(Root, invariant(\+ status(out, success)), Outcome, _),
    findall(Place, reach(cell, Place), Places).

test(a_table_with_modes_follows_them_too, Outcome == 2) :-
    outcome(selector([ named(out, condition(is(cheapest(yard, _)))),
                       action(do(( add_edge(hall, yard), abolish_all_tables )))
                     ]),
            invariant(\+ status(out, success)), Outcome, _).

test(a_table_forgets_what_a_snapshot_supposed, Outcome == holds) :-
    outcome(condition(is(( snapshot(( add_edge(hall, yard), reach(cell, yard) )),
                           abolish_all_tables,
                           \+ reach(cell, yard)
                         ))),
            invariant(status(root, success)), Outcome, _).

test(a_table_follows_the_blackboard, Outcomes == [2]) :-
    define_tree(subject,
                sequence([ update([n := 1 - n]),
                           condition(is((abolish_all_tables, tabled_count(N), N =:= 1)))
                         ]),
                [blackboard([var(n, between(0, 1), 0)])]),
    decided(subject, [invariant(status(root, success))], [facts([])], Outcomes, _).

test(only_a_table_that_can_go_stale_is_doubted, forall(upkeep(Root, Expected))) :-
    outcome(Root, invariant(true), holds, Assumptions),
    findall(Table, member(fresh_table(_:Table), Assumptions), Tables),
    assertion(Tables == Expected).

upkeep(Root, []) :- escape(abolish_all_tables, Root).
upkeep(Root, []) :- escape(abolish_table_subgoals(reach(_, _)), Root).
upkeep(Root, [reach/2]) :- escape(true, Root).
upkeep(Root, [reach/2]) :- escape(abolish_shared_tables, Root).
upkeep(selector([condition(is(live(1))), action(do(assertz(wire(1))))]), []).

test(a_table_is_doubted_although_it_is_first_used_after_the_change) :-
    define_tree(subject,
                sequence([one_shot(success_only, wait(2)), condition(is(tabled_level(_)))])),
    decided(subject, [invariant(true)],
            [facts([level/1]), environment(( member(N, [0, 1]), set_level(N) )), tick_period(1)],
            [holds], Assumptions),
    memberchk(fresh_table(_:tabled_level/1), Assumptions).

:- end_tests(tables).

:- begin_tests(effects).

test(nothing_goes_unseen, forall(effect(Goal, Expected))) :-
    outcome(action(do(Goal)), invariant(true), Outcome, Assumptions),
    (   Outcome = refused(Why)
    ->  assertion(Why == Expected)
    ;   assertion(memberchk(Expected, Assumptions))
    ),
    assertion(\+ hidden(_)).

effect(catch(run_in_thread(true, _), _, true), thread).
effect(( thread_create(ignore(maybe), Id), thread_join(Id, _) ), thread).
effect(( thread_create(set_level(1), Id), thread_join(Id, _) ), thread).
effect(( engine_create(_, ignore(maybe), E), catch(engine_next(E, _), _, true) ), thread).
effect(first_solution(_, [set_level(1)], []), thread).
effect(print_message(warning, collision), outside(print_message/2)).
effect(nb_setval(bt_count, 1), global_state(global_variable(bt_count))).
effect(\+ ( dif(X, 1), retract(stale(X)) ), undeclared_predicate(test_verify_sandbox:stale/1)).
effect(( Goal =.. [assertz, hidden(1)], Goal ), undeclared_predicate(test_verify_sandbox:hidden/1)).
effect(( freeze(X, assertz(hidden(1))), X = 1 ),
       undeclared_predicate(test_verify_sandbox:hidden/1)).
effect(maplist([X]>>(X is random(2)), [_]), randomness).
effect(( E = random(2), _ is E ), randomness).
effect(shell(true), outside(shell/1)).
effect(call_with_depth_limit(level(_), 9, _), outside(call_with_depth_limit/3)).
effect(get_time(_), outside(get_time/1)).
effect(_ is cputime, outside(cputime/0)).
effect(ignore(getenv('BT_UNSET', _)), outside(getenv/2)).
effect(ignore(exists_file(nothing)), outside(exists_file/1)).
effect(( trie_new(Trie), trie_destroy(Trie) ), outside(trie_new/1)).
effect(( ignore(nb_current(last, _)), b_setval(last, 1) ), outside(b_setval/2)).
effect(ignore(hidden(_)), not_a_fact(test_verify_sandbox:hidden/1)).
effect(ignore(nb_current(mode, _)), not_a_fact(global_variable(mode))).

test(a_message_to_a_live_queue_is_never_sent, Outcome-Size == Refused-0) :-
    Refused = refused(outside(thread_send_message/2)),
    message_queue_create(_, [alias(live_queue)]),
    outcome(action(do(thread_send_message(live_queue, go))), invariant(true), Outcome, _),
    message_queue_property(live_queue, size(Size)),
    message_queue_destroy(live_queue).

% The search is over before the hook's thread goes on, and a later one is under way or is not.
test(a_thread_that_outlives_its_search_sends_nothing_and_disturbs_no_other,
     [ forall(member(Meanwhile, [call, in_search])),
       setup(message_queue_create(_, [alias(live_queue)])),
       cleanup(message_queue_destroy(live_queue)),
       Outcome-Status-Size =@= holds-exception(Refusal)-0
     ]) :-
    Refusal = error(domain_error(verifiable, outside(thread_send_message/2)), _),
    Late = ( with_mutex(late_thread, true), thread_send_message(live_queue, go) ),
    mutex_lock(late_thread),
    outcome(action(do(ignore(catch(thread_create(Late, _, [alias(late)]), _, fail)))),
            invariant(true), holds, _),
    Release = ( mutex_unlock(late_thread), thread_join(late, Ended), nb_setval('$ended', Ended) ),
    meanwhile(Meanwhile, Release, Outcome),
    nb_getval('$ended', Status),
    message_queue_property(live_queue, size(Size)).

meanwhile(call, Goal, holds) :-
    call(Goal).
meanwhile(in_search, Goal, Outcome) :-
    outcome(action(do(( is_thread(late) -> Goal ; true ))), invariant(true), Outcome, _).

test(a_listener_is_named_and_never_called,
     [ forall(listens(Head, Listener)),
       Doubts-Clauses-Calls == [listener(test_verify_sandbox:Name/Arity)]-1-0
     ]) :-
    functor(Head, Name, Arity),
    assertz(Head),
    prolog_listen(test_verify_sandbox:Name/Arity, test_verify_sandbox:Listener),
    flag(listener_calls, _, 0),
    doubts_of_retracting(Head, Doubts),
    aggregate_all(count, Head, Clauses),
    flag(listener_calls, Calls, Calls).

listens(bell, ring).
listens(bell(_), ring).
listens(siren, rings_on(assertz)).
listens(siren(1), rings_on(assertz)).

test(tabling_and_traces_listen_without_a_warning, Doubts-Clauses == [[], [], []]-1) :-
    assertz(armed),
    define_tree(traced, check(true)),
    with_trace(traced, doubts_of_retracting(armed, Traced), _, [facts([armed/0])]),
    doubts_of_retracting(armed, Afterwards),
    doubts_of_retracting(wire(_), Tabled),
    Doubts = [Traced, Afterwards, Tabled],
    aggregate_all(count, retract(armed), Clauses).

test(the_debugger_is_no_listener, [setup(debug), cleanup(nodebug), Doubts == []]) :-
    doubts_of_retracting(armed, Doubts).

doubts_of_retracting(Head, Doubts) :-
    functor(Head, Name, Arity),
    define_tree(subject, action(do(retractall(Head)))),
    quietly(verify(subject, invariant(true), holds, [facts([Name/Arity])]), Doubts).

test(a_journal_gets_nothing_from_a_search, Outcomes == [1]) :-
    tmp_file(journal, File),
    define_tree(subject, action(do(( retractall_job(_), assert_job(1) )))),
    setup_call_cleanup(
        db_attach(test_verify_sandbox:File, []),
        decided(subject, [invariant(\+ goal(job(1)))], [facts([job/1])], Outcomes, _),
        test_verify_sandbox:db_detach),
    assertion(\+ exists_file(File)).

test(a_constraint_that_is_kept_is_refused, Outcome == refused(constraint)) :-
    outcome(action(keep(X in 1..3, X)), invariant(true), Outcome, _).

test(a_constraint_may_pass_from_leaf_to_leaf, Outcome == holds) :-
    outcome(sequence([condition(is(X in 1..3)), condition(is(X #< 2)), action(do(set_level(X)))]),
            invariant(goal(level(1))), Outcome, _).

test(an_error_after_a_look_at_a_global_is_a_counterexample, Outcome == 1) :-
    outcome(action(do(nb_getval(never_set, _))), invariant(true), Outcome, _).

test(a_goal_cannot_change_the_facts, Outcome == refused(goal_with_effect)) :-
    outcome(check(true), invariant(goal(set_level(1))), Outcome, _).

:- end_tests(effects).

% Random programs keep a number in several places, and read it back in several ways. Whatever the
% checker proves without a warning, a real agent must not break.

:- begin_tests(programs).

test(no_run_breaks_a_proof) :-
    rounds(60, Rounds),
    findall(Proofs, ( between(1, Rounds, Seed), proofs_stand(Seed, Proofs) ), Counts),
    assertion(length(Counts, Rounds)),
    aggregate_all(count, ( member(Count, Counts), Count > 0 ), Proved),
    assertion(Proved >= Rounds // 4).

proofs_stand(Seed, Proofs) :-
    set_random(seed(Seed)),
    length(Branches, 3),
    maplist(random_branch, Branches),
    random_member(Kind, [selector, preemptive_selector, random_selector]),
    Root =.. [Kind, Branches],
    define_tree(subject, Root),
    findall(Claim, claim(Claim, _), Claims),
    forget_all,
    catch(decided(subject, Claims, [facts([level/1, wire/1])], Outcomes, Assumptions),
          error(domain_error(verifiable, _), _),
          Outcomes-Assumptions = []-[]),
    findall(Claim,
            ( \+ memberchk(outside(_), Assumptions),
              \+ memberchk(fresh_table(_), Assumptions),
              nth1(Position, Outcomes, holds),
              nth1(Position, Claims, Claim)
            ),
            Proved),
    length(Proved, Proofs),
    forall(between(1, 4, _), keeps(Proved)),
    forget_all.

keeps(Claims) :-
    forget_all,
    new_agent(subject, Agent),
    forall(between(1, 15, _),
           ( tick(Agent, Status),
             forall(( member(Claim, Claims), claim(Claim, Test) ), call(Test, Status))
           )),
    free_agent(Agent).

claim(invariant(\+ status(root, Status)), \==(Status)) :-
    member(Status, [success, failure, running]).
claim(invariant(\+ goal(level(Level))), [_]>>(\+ level(Level))) :-
    between(0, 2, Level).

forget_all :-
    set_level(0),
    retractall(wire(_)),
    retractall(hidden(_)),
    abolish_all_tables,
    nb_setval(kept, 0),
    flag(kept, _, 0),
    setenv('BT_KEPT', 0).

random_branch(Branch) :-
    random_between(0, 2, Wanted),
    random_reader(Read, Got),
    random_member(Compute, [ Next is (Got + 1) mod 3, random_between(0, 1, Next),
                             ( Next in 0..2, Next #= 2 - Got ), ( maybe -> Next = Got ; Next = 2 )
                           ]),
    random_writer(Next, Write),
    random_member(Branch,
                  [ sequence([condition(is((Read, Got =:= Wanted))), action(do((Compute, Write)))]),
                    with(is(Read), action(keep((Compute, Write), Got))),
                    inverter(for_each(is(Read), action(do((Compute, Write))))),
                    on_halt(action(do(set_level(Wanted))),
                            sequence([ condition(is((Read, Got \== Wanted))),
                                       action(keep(true, a))
                                     ]))
                  ]).

random_reader(Read, X) :-
    (   maybe(0.8)
    ->  random_member(Read, [ level(X), tabled_level(X), top_level(X), rule(X),
                              ( live(X) -> true ; X = 0 )
                            ])
    ;   random_member(Read, [ ( hidden(X) -> true ; X = 0 ), nb_getval(kept, X), flag(kept, X, X),
                              ( getenv('BT_KEPT', Text), atom_number(Text, X) )
                            ])
    ).

random_writer(X, Write) :-
    (   maybe(0.85)
    ->  random_member(Write, [ set_level(X), ( set_level(X), abolish_all_tables ),
                               ( retractall(wire(_)), assertz(wire(X)) )
                             ])
    ;   random_member(Write, [ ( retractall(hidden(_)), assertz(hidden(X)) ), nb_setval(kept, X),
                               flag(kept, _, X), setenv('BT_KEPT', X),
                               ( thread_create(set_level(X), Id), thread_join(Id, _) )
                             ])
    ).

:- end_tests(programs).
