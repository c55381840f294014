:- module(test_limits, []).
:- use_module(library(plunit)).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [member/2, numlist/3]).
:- use_module(library(time), [call_with_time_limit/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module(support/goal_hooks).

/** <module> What happens at the limits, and below them */

:- meta_predicate
    nested(+, 2, +, -),
    with_small_c_stack(0, -).

behavior_trees:user_action(go_deeper, Status) :-
    new_agent(bottomless, Agent),
    tick(Agent, Status).

nested(0, _, Term, Nested) =>
    Nested = Term.
nested(Depth, Wrap, Term, Nested) =>
    call(Wrap, Term, Wrapped),
    Less is Depth - 1,
    nested(Less, Wrap, Wrapped, Nested).

inverted(Node, inverter(Node)).
in_sequence(Node, sequence([Node])).
doubled(Node, sequence([Node, Node])).
paired(Term, f(Term, Term)).
repeated(Node, repeat(1000, Node)).
plus_one(Sum, Sum + 1).
negated(Test, \+ Test).

with_small_c_stack(Goal, Outcome) :-
    thread_create(Goal, Thread, [c_stack(262144)]),
    thread_join(Thread, Outcome).

:- begin_tests(limits).

test(a_tree_at_the_depth_limit_ticks_halts_and_saves, Events == [a, halt(a)]) :-
    nested(1999, in_sequence, action(say(a, running)), Root),
    define_tree(t, Root),
    events(_),
    tick(t, running),
    save_agent(t, Snapshot),
    restore_agent(Snapshot, Agent),
    free_agent(Agent),
    events(Events).

test(a_term_a_million_deep_is_refused,
     [ forall(member(Wrap-Limit, [inverted-tree_depth(_), in_sequence-term_depth(_)])),
       error(resource_error(Limit))
     ]) :-
    nested(1_000_000, Wrap, action(a), Root),
    define_tree(t, Root).

test(a_small_term_that_unfolds_to_a_vast_one_is_refused, error(resource_error(term_size(_)))) :-
    nested(60, paired, x, Vast),
    define_tree(t, action(Vast)).

test(forty_trees_that_double_are_refused,
     [forall(member(Order, [upwards, downwards])), error(resource_error(tree_nodes(_)))]) :-
    numlist(1, 40, Rising),
    (   Order == upwards
    ->  Levels = Rising
    ;   foldl([Level, Below, [Level|Below]]>>true, Rising, [], Levels)
    ),
    define_tree(level(Order, 0), action(a)),
    forall(( member(Level, Levels),
             succ(Lower, Level),
             doubled(insert(level(Order, Lower)), Root)
           ),
           define_tree(level(Order, Level), Root)),
    tick(level(Order, 40), _).

test(a_deep_expression_is_refused,
     [ forall(member(Wrap-Leaf, [plus_one-(_ > 0), negated-_])),
       error(resource_error(_))
     ]) :-
    (   Wrap == plus_one
    ->  Leaf = (Deep > 0),
        nested(100_000, Wrap, 0, Deep)
    ;   nested(100_000, Wrap, true, Leaf)
    ),
    with_small_c_stack(define_tree(t, check(Leaf)), exception(Error)),
    throw(Error).

test(a_vast_blackboard_is_refused, error(resource_error(array_elements(_)))) :-
    define_tree(t, sequence([]), [blackboard([var(x, array(10_000, array(10_000, float)), 0)])]).

test(a_vast_population_is_refused,
     [ forall(member(Count-Limit, [10_000_000_000-population_agents(_),
                                   1_000_000-population_bytes(_)])),
       error(resource_error(Limit))
     ]) :-
    define_tree(t, sequence([]), [blackboard([var(x, array(1000, float), 0)])]),
    new_population(t, Count, _).

test(hooks_that_tick_without_end_get_an_error, error(resource_error(nested_ticks(100)))) :-
    define_tree(bottomless, action(go_deeper)),
    tick(bottomless, _).

test(so_they_do_on_a_small_c_stack, Outcome = exception(error(resource_error(_), _))) :-
    define_tree(bottomless, action(go_deeper)),
    with_small_c_stack(tick(bottomless, _), Outcome).

test(a_halt_that_a_small_c_stack_cannot_reach_is_made_later,
     [ forall(( member(Root, [call_tree(insert(down(900))), insert(tall)]),
                member(End, [halt_agent, reset_agent, free_agent])
              )),
       Events == [a, halt(a)]
     ]) :-
    Leaf = action(say(a, running)),
    define_tree(down(N), if_then_else(condition(if(N =:= 0)), Leaf,
                                      with(if(M is N - 1), call_tree(insert(down(M)))))),
    nested(1900, inverted, Leaf, Tall),
    define_tree(tall, Tall),
    define_tree(t, Root),
    events(_),
    tick(t, running),
    Quietly = assertz(user:thread_message_hook(behavior_trees(lost_error(_)), _, _)),
    with_small_c_stack(( Quietly, call(End, t) ), exception(error(resource_error(c_stack), _))),
    call(End, t),
    events(Events).

test(a_deep_tree_on_a_small_c_stack_gets_an_error,
     Outcome = exception(error(resource_error(c_stack), _))) :-
    nested(1999, inverted, action(do(true)), Root),
    define_tree(t, Root),
    with_small_c_stack(tick(t, _), Outcome).

:- end_tests(limits).

:- begin_tests(interruption).

test(nested_loops_answer_a_time_limit,
     [ forall(member(Goal, [ tick(t, _),
                             ( new_population(t, 10_000, P), tick_population(P, [threads(2)]) )
                           ])),
       throws(time_limit_exceeded)
     ]) :-
    nested(6, repeated, update([]), Root),
    define_tree(t, Root),
    call_with_time_limit(0.1, Goal).

test(a_long_run_of_a_population_answers_a_time_limit, throws(time_limit_exceeded)) :-
    define_tree(t, update([])),
    new_population(t, 10_000, Population),
    call_with_time_limit(0.1, tick_population(Population, [ticks(10_000_000_000), threads(2)])).

:- end_tests(interruption).
