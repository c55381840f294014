:- module(bt_verify_messages,
          [ in_specification/3,         % +Model, +Part, :Goal
            refuse/1                    % +Why
          ]).
:- use_module(library(lists), [append/3]).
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

%!  refuse(+Why) is erroneous.

refuse(Why) :-
    throw(error(domain_error(verifiable, Why), _)).

:- multifile
    prolog:error_message//1,
    prolog:message//1.

prolog:error_message(domain_error(verifiable, Why)) -->
    [ 'Cannot verify ' ],
    unverifiable(Why).

prolog:message(behavior_trees(verify_progress(States, Ticks, Seconds))) -->
    [ 'Verifying: ~D states and ~D ticks after ~0f s'-[States, Ticks, Seconds] ].

unverifiable(randomness) -->
    [ 'a hook that uses randomness with no finite list of outcomes', nl,
      '  draw with random_between/3, random/3 on integers, random_member/2, random_select/3,', nl,
      '  random_permutation/2 or maybe/0,1,2, in an action or a condition' ].
unverifiable(node) -->
    [ 'this kind of node' ].
unverifiable(clock) -->
    [ 'a hook that calls tick_time/1', nl,
      '  use wait/1, delay/2, timeout/2 or cooldown/2' ].
unverifiable(thread) -->
    [ 'a hook that calls run_in_thread/2' ].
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
unverifiable(shared_variable) -->
    [ 'a custom node that shares a variable with a hook' ],
    needs_facts.

needs_facts -->
    [ nl, '  with the option facts(Predicates) the hooks are called, and it can' ].
