:- module(bt_messages, []).

/** <module> The wording of the core's errors

SWI-Prolog words the formal part of an error. These rules add the place, and what to do about it.
*/

:- multifile
    prolog:error_message//1,
    prolog:message//1,
    prolog:message_context//1.

prolog:error_message(resource_error(Resource)) -->
    { compound(Resource),
      compound_name_arguments(Resource, Name, [Limit]),
      limit_unit(Name, Unit)
    },
    [ 'Past the limit of ~D ~w'-[Limit, Unit] ].
prolog:error_message(domain_error(acyclic_inserts, Cycle)) -->
    [ 'A tree inserts itself: ' ],
    separated(Cycle, ' -> ').
prolog:error_message(timeout_error(stop_agent, Agent)) -->
    [ 'Timeout in stopping ~p'-[Agent] ].
prolog:error_message(type_error(behavior_tree_node, Term)) -->
    [ 'Not a behavior tree node: ' ],
    brief(Term).

limit_unit(tree_depth, 'levels in a tree').
limit_unit(tree_nodes, 'nodes in a tree, with its inserts expanded').
limit_unit(term_size, 'cells in a term').
limit_unit(term_depth, 'levels in a term').
limit_unit(array_dimensions, 'dimensions in an array').
limit_unit(array_elements, 'elements in an array').
limit_unit(blackboard_elements, 'values in a blackboard').
limit_unit(population_agents, 'agents in a population').
limit_unit(population_bytes, 'bytes in a population').
limit_unit(population_limit, 'members, which the option limit/1 of new_population/4 sets').
limit_unit(threads, threads).
limit_unit(seconds, seconds).
limit_unit(solutions, 'solutions of a condition').
limit_unit(nested_plans, 'plans inside one another').
limit_unit(nested_ticks, 'ticks inside one another').

prolog:message_context(Context) -->
    { subsumes_term(tree_context(_, _), Context),
      Context = tree_context(Place, Details)
    },
    details(Details),
    place(Place).

prolog:message(behavior_trees(lost_error(Exception))) -->
    [ 'While halting after an exception, a hook raised another:', nl ],
    prolog:translate_message(Exception).

prolog:message(behavior_trees(unfinished_halt(Action, Seconds))) -->
    [ 'An interruption cut user_halt/1 short, and a second call took over ~w s: '-[Seconds] ],
    brief(Action).

prolog:message(behavior_trees(error_at_exit(Exception))) -->
    [ 'While stopping an agent at the end of the process:', nl ],
    prolog:translate_message(Exception).

prolog:message(behavior_trees(unfinished_exit)) -->
    [ 'The process ends, although some agent has not stopped in time' ].

prolog:message(behavior_trees(misspelt(Place, Meant))) -->
    [ 'No clause of user_condition/1 has this name, so the condition fails. Is ~q meant?'-[Meant] ],
    place(Place).

prolog:message(behavior_trees(problem(Problem))) -->
    { Problem =.. [Kind, Place] },
    problem(Kind),
    place(Place).

problem(no_clause) --> [ 'No clause of its hook matches this node' ].
problem(undefined_insert) --> [ 'The inserted tree is not defined' ].
problem(rebinding) -->
    [ 'This can bind a variable anew while an action that uses it is running.', nl,
      '  To halt that action first, tick it under with/2' ].
problem(unreachable) --> [ 'This node can never be ticked' ].

place(none) --> [].
place(tree(Tree)) -->
    [ nl, '  in tree ' ], brief(Tree).
place(place(Tree, Path, Node)) -->
    [ nl, '  at ' ], brief(Node),
    (   { Path == [] }
    ->  [ ', the root of tree ' ]
    ;   [ ', child ' ], brief(Path), [ ' of tree ' ]
    ),
    brief(Tree).

details([]) --> [].
details([Detail|Details]) -->
    [ nl, '  ' ],
    detail(Detail),
    details(Details).

detail(agent(Index)) --> [ 'in agent ~d of the population'-[Index] ].
detail(variable(Name)) --> [ 'for variable ~q'-[Name] ].
detail(in_plan([], Node)) --> [ 'in its plan, at ' ], brief(Node).
detail(in_plan([First|Rest], Node)) -->
    [ 'in its plan, at ' ], brief(Node), [ ', child ' ], brief([First|Rest]).
detail(plan_declares) -->
    [ 'a plan uses the variables of the tree that calls it: declare it there' ].
detail(bad_binding) -->
    [ 'by now a hook must have bound this Prolog variable to a value of the type needed here' ].
detail(index) --> [ 'as an index' ].
detail(message(Text)) --> [ '~w'-[Text] ].
detail(one_of(Forms)) --> [ 'expected one of: ' ], separated_plainly(Forms).
detail(quorum_range(Count)) -->
    [ 'both counts must be from 1 to ~d, the number of children'-[Count] ].
detail(no_clause(action)) --> [ 'no clause of behavior_trees:user_action/2 matches it' ].
detail(no_clause(score)) --> [ 'no clause of behavior_trees:user_score/2 matches it' ].
detail(no_step(Event)) -->
    [ 'write a clause of behavior_trees:user_node/5 that takes the event ~q'-[Event] ].
detail(pure_hook) --> [ 'conditions, scores and custom nodes may only read the blackboard' ].
detail(read_only) --> [ 'it is a constant, a derived variable or a let' ].
detail(name_taken) --> [ 'the name already stands for a variable or a value' ].
detail(declared_differently) --> [ 'an inserted tree declares it differently' ].
detail(environment_check) --> [ 'environment_check/1 reads environment variables only' ].
detail(environment_update) --> [ 'environment_update writes environment variables only' ].
detail(no_draws) --> [ 'this value must be the same each time that it is read' ].
detail(world(Tree, missing)) --> [ 'it is shared, and the world ~q has no such variable'-[Tree] ].
detail(world(Tree, other_type)) --> [ 'it is shared, and has another type in the world ~q'-[Tree] ].
detail(set_in_world) --> [ 'it is the world''s: set it there' ].
detail(no_member) --> [ 'no living member of the population has this index' ].
detail(no_population) --> [ 'it needs a population, and cannot be part of an initial value' ].
detail(needs_space) -->
    [ 'within/1 needs space(plane(X, Y)) or space(torus(X, Y, Width, Height))' ].
detail(coordinate) --> [ 'a coordinate is a var/3 that holds a number and is not shared' ].
detail(of_member) --> [ 'of/2 takes no derived or shared variable, and none of type any' ].
detail(inside_spawn) --> [ 'the statements of spawn/1 can neither spawn nor die' ].
detail(scoped_variable) --> [ 'in arithmetic it needs parentheses, as in (r1:x) + 1' ].
detail(monitor_in_scope) --> [ 'declare it outside the scope, and name variables as Scope:Key' ].
detail(one_value_each(Size)) --> [ 'give one value for each of the ~D agents'-[Size] ].

separated([Last], _) --> !, brief(Last).
separated([First|Rest], Separator) -->
    brief(First), [ '~w'-[Separator] ], separated(Rest, Separator).

separated_plainly([Last]) --> !, [ '~w'-[Last] ].
separated_plainly([First|Rest]) --> [ '~w, '-[First] ], separated_plainly(Rest).

brief(Term) -->
    { copy_term_nat(Term, Copy),
      numbervars(Copy, 0, _, [singletons(true)])
    },
    [ '~W'-[Copy, [quoted(true), numbervars(true), spacing(next_argument), max_depth(16)]] ].
