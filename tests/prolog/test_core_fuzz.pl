:- module(test_core_fuzz, []).
:- use_module(library(plunit)).
:- use_module(library(apply), [foldl/5, maplist/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(random), [maybe/1, random_between/3, random_member/2]).
:- use_module(library(time), [call_with_time_limit/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module(support/rounds, [rounds/2]).

/** <module> Damaged trees, expressions and snapshots

Each must either work, or raise a standard error that has a message.
*/

:- meta_predicate works_or_explains(0).

behavior_trees:user_condition(_).
behavior_trees:user_action(Action, Status) :-
    set_action_state(Action),
    random_member(Status, [success, running]).
behavior_trees:user_score(_, 1).
behavior_trees:user_node(_, Event, _, Event, Command) :-
    (   Event = child(_, Status)
    ->  Command = Status
    ;   Command = tick(1)
    ).

sample(sequence(with_true_memory,
                [ condition(seen(X)),
                  named(step, update([ local(k, between(0, 99), 0), let(d, any([1, 2]) * size),
                                       ( n < 5, \+ wet -> n := n + d ; n := 0 ),
                                       nth0(n mod 2, row) := sqrt(n) / 2, held := quote(a(b)),
                                       mode := (row == [0.0, 0.0] -> idle ; busy)
                                     ],
                                     (twice > 6 -> running ; success))),
                  parallel(quorum(2, 2), with_partial_memory,
                           [ repeat(2, per_tick, action(go(X))),
                             timeout(1, delay(0, insert(leaf(2)))),
                             random_selector([1, 2],
                                             [wait(0), cooldown(1, environment_check(wet))]),
                             utility_selector([a],
                                              [custom(c, [one_shot(success_only, action(b))])]),
                             if_then_else(check(held \== none), inverter(action(c)), selector([]))
                           ])
                ]),
       [ blackboard([ const(size, 2), var(n, between(0, 9), 1), var(row, array(size, float), 0),
                      var(mode, oneof([idle, busy]), idle), var(held, any, none),
                      transient(t, integer, 0), derived(twice, n * 2)
                    ]),
         environment([var(wet, boolean, false)]),
         environment_update([wet := any([true, false])])
       ]).

mutated(Term, Mutant) :-
    findall(Part, sub_term(Part, Term), Parts),
    length(Parts, Count),
    random_between(1, Count, Position),
    (   maybe(0.6)
    ->  random_member(New, Parts)
    ;   random_member(New, [ _, [], 0, -1, 3, 1.5, 1.0Inf, 1.5NaN, 1r3, 9223372036854775807,
                             -9223372036854775808, 18446744073709551616, "text", f(), true, any,
                             [_|_], 4294967295
                           ])
    ),
    replaced(New, Term, Mutant, Position, _).

replaced(New, Term, Result, Before, After) :-
    Next is Before - 1,
    (   Next =:= 0
    ->  Result = New,
        After = Next
    ;   compound(Term)
    ->  compound_name_arguments(Term, Name, Arguments),
        foldl(replaced(New), Arguments, Results, Next, After),
        compound_name_arguments(Result, Name, Results)
    ;   Result = Term,
        After = Next
    ).

% Only a vast count excuses a time-out.
works_or_explains(Goal) :-
    (   sub_term(Loop, Goal),
        compound(Loop),
        compound_name_arguments(Loop, Name, [Count|_]),
        memberchk(Name, [repeat, retry, leaf]),
        integer(Count),
        Count > 1_000_000
    ->  Seconds = 0.2,
        Excused = time_limit_exceeded
    ;   Seconds = 30,
        Excused = none
    ),
    (   catch(call_with_time_limit(Seconds, Goal), Error, ( Error == Excused ; explains(Error) ))
    ->  true
    ;   throw(unexplained(Goal))
    ).

explains(error(Formal, Context)) :-
    functor(Formal, Class, _),
    memberchk(Class, [ instantiation_error, type_error, domain_error, existence_error,
                       permission_error, evaluation_error, representation_error, resource_error
                     ]),
    Formal \= existence_error(procedure, _),
    Formal \= existence_error(matching_rule, _),
    phrase(prolog:translate_message(error(Formal, Context)), [_|_]).

exercise(Agent) :-
    forall(between(1, 4, _), tick(Agent, _)),
    save_agent(Agent, Snapshot),
    restore_agent(Snapshot, Copy),
    maplist(free_agent, [Agent, Copy]).

:- begin_tests(core_fuzz, [setup(define_tree(leaf(N), retry(N, action(a))))]).

test(trees_and_expressions) :-
    set_random(seed(1)),
    rounds(1500, Rounds),
    forall(between(1, Rounds, _),
           ( sample(Root, Options),
             mutated(Root-Options, Mutant),
             (   Mutant = NewRoot-NewOptions
             ->  works_or_explains(( define_tree(t, NewRoot, NewOptions), exercise(t) ))
             ;   true
             )
           )).

test(snapshots) :-
    set_random(seed(2)),
    sample(Root, Options),
    define_tree(t, Root, Options),
    rounds(1500, Rounds),
    forall(between(1, Rounds, _),
           ( tick(t, _),
             save_agent(t, Snapshot),
             mutated(Snapshot, Mutant),
             works_or_explains(( restore_agent(Mutant, Agent), exercise(Agent) ))
           )).

:- end_tests(core_fuzz).
