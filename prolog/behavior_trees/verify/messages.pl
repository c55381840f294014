:- module(bt_verify_messages,
          [ in_specification/3,         % +Model, +Part, :Goal
            refuse/1,                   % +Why
            assumption_text/2,          % +Assumption, -Text
            brief/2                     % +Term, -Text
          ]).
:- use_module(library(lists), [append/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module('../core/library_api', [throw_at/2]).

/** <module> The model checker's errors and their wording
*/

:- meta_predicate in_specification(+, +, 0).

%!  in_specification(+Model, +Part, :Goal) is semidet.
%
%   Calls Goal. An error from it is made to name the tree and this part of a specification.

in_specification(Model, Part, Goal) :-
    get_dict(name, Model, Name),
    catch(catch(Goal, error(Formal0, Context0), throw_at(tree(Name), error(Formal0, Context0))),
          error(Formal, tree_context(Place, Details0)),
          ( format(string(Where), "in the specification, at ~W",
                   [Part, [quoted(true), spacing(next_argument), max_depth(12)]]),
            append(Details0, [message(Where)], Details),
            throw(error(Formal, tree_context(Place, Details)))
          )).

%!  refuse(+Why) is det.

refuse(Why) :-
    throw(error(domain_error(verifiable, Why), _)).

%!  brief(+Term, -Text:string) is det.

brief(Term, Text) :-
    copy_term_nat(Term, Copy),
    numbervars(Copy, 0, _, [singletons(true)]),
    format(string(Text), "~W",
           [Copy, [quoted(true), numbervars(true), spacing(next_argument), max_depth(12)]]).

%!  assumption_text(+Assumption, -Text:string) is det.

assumption_text(Assumption, Text) :-
    wording(Assumption, Format, Terms),
    maplist(brief, Terms, Texts),
    format(string(Text), Format, Texts).

wording(open_hooks,
        "Hooks were not called: each could give any answer, and none wrote the blackboard.", []).
wording(open_timers, "A running timer could expire in any later tick, or never.", []).
wording(open_witness(Spec),
        "The runs that make ~w true may not be possible with the real hooks and clock.", [Title]) :-
    title(Spec, Title).
wording(tick_period(Period), "The seconds from one tick to the next are ~w.", [Period]).
wording(environment(Goal), "The world changes only as ~w says.", [Goal]).
wording(stub(Original, Stub), "~w behaves as ~w does.", [Original, Stub]).
wording(unordered(Indicator), "The order of the clauses of ~w does not matter.", [Indicator]).
wording(unchanged(Input), "~w was read and never changed, so nothing else may change it.", [Input]).
wording(not_a_fact(Input),
        "A hook reads ~w, which is not among the facts, and which the search took to be constant.",
        [Input]).
wording(no_overflow(Key), "Nothing depends on ~w, so its overflow was not checked.", [Key]).
wording(outside(Indicator),
        "A hook calls ~w, which may keep state or look outside the search. It can be given a stub.",
        [Indicator]).
wording(fresh_table(Indicator),
        "The search kept the table of ~w up to date, but a real agent's may be stale. \c
         Make it incremental, or abolish it after each change.", [Indicator]).
wording(listener(Indicator),
        "~w has a listener from prolog_listen/2, which the search did not call.", [Indicator]).
wording(no_blackboard_write(Leaf),
        "The hook of ~w can write the blackboard, which the search does not see without the \c
         option facts(Predicates).", [Leaf]).
wording(prompt_halt(Leaf),
        "The thread of ~w may outlast its halt, and the search does not wait for it.", [Leaf]).
wording(step_reads(Input),
        "A custom node reads ~w, which the search took to be constant.", [Input]).
wording(never_matched(Reference), "No node of the tree or of a plan matches ~w.", [Reference]).
wording(no_fair_run(Spec), "~w holds only because no run is fair.", [Title]) :-
    title(Spec, Title).
wording(never_true(Left, Spec), "In ~w, the left side ~w is never true.", [Title, Left]) :-
    title(Spec, Title).

title(named(Name, _), Title) => Title = Name.
title(Spec, Title) => Title = Spec.

:- multifile
    prolog:error_message//1,
    prolog:message//1.

prolog:error_message(domain_error(verifiable, Why)) -->
    [ 'Cannot verify ' ],
    unverifiable(Why).

prolog:message(behavior_trees(verify_progress(States, Ticks, Seconds))) -->
    [ 'Verifying: ~D states and ~D ticks after ~0f s'-[States, Ticks, Seconds] ].

prolog:message(behavior_trees(verify_doubt(Tree, Assumption))) -->
    { assumption_text(Assumption, Text) },
    [ 'Verifying ~p: ~w'-[Tree, Text] ].

unverifiable(randomness) -->
    [ 'a hook that uses randomness with no finite list of outcomes', nl,
      '  draw with random_between/3, random/3 on integers, random_member/2, random_select/3,', nl,
      '  random_permutation/2 or maybe/0,1,2, in an action or a condition' ].
unverifiable(float_draw) -->
    [ 'a tree that draws a float, since that has too many outcomes to try' ].
unverifiable(population) -->
    [ 'a tree that needs a population, for spawn/1, die, of/2 or within/1', nl,
      '  a team of a fixed size can be proved: put each of its members in a scope/2' ].
unverifiable(outside(Indicator)) -->
    [ 'a hook that acts on the world outside, by ~q'-[Indicator], nl,
      '  nothing was sent; replace the predicate that calls it, with the option stubs(Pairs)' ].
unverifiable(protected(Indicator)) -->
    [ 'a hook that calls ~q, whose clauses cannot be read'-[Indicator] ].
unverifiable(clause_reference) -->
    [ 'a hook that erases a clause by a reference from an earlier tick' ].
unverifiable(constraint) -->
    [ 'an agent that keeps a constrained variable from one tick to the next', nl,
      '  label it, or drop its constraints with copy_term_nat/2' ].
unverifiable(cyclic_term) -->
    [ 'an agent that keeps a cyclic term from one tick to the next' ].
unverifiable(no_world) -->
    [ 'an environment that has no solution in some state', nl,
      '  give it one that changes nothing' ].
unverifiable(goal_with_effect) -->
    [ 'a proposition whose goal changes the facts or the blackboard' ].
unverifiable(past_blackboard) -->
    [ 'before(goal(G)) where G reads the blackboard and shares a variable with the rest' ].
unverifiable(label(Key)) -->
    [ 'a proposition about the values in the name ~p'-[Key], nl,
      '  only a leaf is matched as it was called' ].
unverifiable(clock) -->
    [ 'a hook that calls tick_time/1', nl,
      '  use wait/1, delay/2, timeout/2 or cooldown/2' ].
unverifiable(thread) -->
    [ 'a hook that calls run_in_thread/2, or that draws or changes facts in a thread or an engine',
      nl, '  the option stubs(Pairs) can replace it' ].
unverifiable(other_agent) -->
    [ 'a hook that uses an agent by its handle or name' ].
unverifiable(undeclared_predicate(Indicator)) -->
    [ 'a hook that changes ~q'-[Indicator], nl,
      '  add it to the option facts(Predicates)' ].
unverifiable(global_state(Key)) -->
    [ 'a hook that changes ~q'-[Key], nl,
      '  keep its state in dynamic predicates or on the blackboard' ].
unverifiable(hidden_state) -->
    [ 'hooks that act differently in the same state', nl,
      '  they may depend only on the facts, the blackboard and finite draws' ].
unverifiable(no_step(Node)) -->
    [ 'the custom node ~p'-[Node], nl,
      '  no clause of behavior_trees:user_node/5 matches it' ].
unverifiable(impure_step) -->
    [ 'a custom node that reads the blackboard' ],
    needs_facts.
unverifiable(step_reads(Indicator)) -->
    [ 'a custom node that reads ~q, which a hook can change'-[Indicator] ],
    needs_facts.
unverifiable(plan) -->
    [ 'call_tree/1 while its plan is unknown' ],
    needs_facts.
unverifiable(bound_variable) -->
    [ 'a node that reads a Prolog variable which a hook binds' ],
    needs_facts.
unverifiable(monitor) -->
    [ 'a monitor that asks a goal, or how a leaf was called' ],
    needs_facts.
unverifiable(shared_variable) -->
    [ 'a custom node that shares a variable with a hook' ],
    needs_facts.

needs_facts -->
    [ nl, '  with the option facts(Predicates) the hooks are called, and it can' ].
