:- module(test_definitions, []).
:- use_module(library(plunit)).
:- use_module(library(lists), [member/2]).
:- use_module('../../prolog/behavior_trees').
:- use_module(support/goal_hooks).

/** <module> Defining trees, inserts, and what is refused */

:- begin_tests(definitions).

test(current_tree_gives_the_term_back, Root =@= sequence([condition(a(X)), action(b(X))])) :-
    define_tree(echo, sequence([condition(a(Y)), action(b(Y))])),
    current_tree(echo, Root).

test(a_malformed_tree_is_refused_at_its_place,
     [ forall(member(Node-Formal,
                     [ _-instantiation_error,
                       sequence([action(a)|_])-instantiation_error,
                       sequense([])-type_error(behavior_tree_node, _),
                       42-type_error(behavior_tree_node, 42),
                       selector(foo)-type_error(list, foo),
                       sequence(with_memory, [])-domain_error(memory, with_memory),
                       parallel(all, [action(a)])-domain_error(parallel_policy, all),
                       parallel(quorum(2, 1), [action(a)])-domain_error(quorum, _),
                       x_is_y(success, done, action(a))-domain_error(status, done),
                       repeat(1.5, action(a))-type_error(integer, 1.5),
                       retry(-1, action(a))-domain_error(_, -1),
                       repeat(2, slowly, action(a))-domain_error(pace, slowly),
                       one_shot(once, action(a))-domain_error(one_shot_mode, once),
                       wait(-1)-domain_error(not_less_than_zero, -1),
                       timeout(soon, action(a))-type_error(number, soon),
                       random_selector([1], [])-domain_error(one_for_each_child, [1]),
                       insert(7)-type_error(callable, 7),
                       named(_, action(a))-instantiation_error
                     ])),
       Path == [2, 1]
     ]) :-
    catch(define_tree(bad, selector([action(a), inverter(Node)])), Error, true),
    subsumes_term(error(Formal, tree_context(place(bad, _, _), _)), Error),
    Error = error(_, tree_context(place(_, Path, _), _)).

test(the_message_names_the_place) :-
    error_text(define_tree(bad, sequence([action(a), repeat(many, action(b))])), Text),
    once(sub_string(Text, _, _, _, "at repeat(many), child [2] of tree bad")).

test(a_cyclic_term_is_refused, error(domain_error(acyclic_term, _))) :-
    Root = inverter(Root),
    define_tree(bad, Root).

test(a_misspelt_option_is_refused, error(domain_error(tree_option, blackbord([])))) :-
    define_tree(bad, action(a), [blackbord([])]).

test(an_error_leaves_the_earlier_definition_running, Events == [a, a]) :-
    define_tree(kept, action(say(a, running))),
    events(_),
    tick(kept, running),
    catch(define_tree(kept, nonsense), error(_, _), true),
    catch(define_tree(kept, insert(kept)), error(_, _), true),
    tick(kept, running),
    events(Events).

test(an_unknown_tree_is_an_error, error(existence_error(behavior_tree, unknown))) :-
    tick(unknown, _).

test(an_unbound_agent_is_an_error, error(instantiation_error)) :-
    tick(_, _).

test(a_name_passes_values_in_and_out, Events-Answer == [cup, mug]-42) :-
    define_tree(fetch(X, Y), sequence([action(say(X, success)), condition(if(Y = 42))])),
    events(_),
    tick(fetch(cup, _), success),
    tick(fetch(mug, Answer), success),
    events(Events).

:- end_tests(definitions).

:- begin_tests(inserts).

test(each_site_has_its_own_state_and_parameters, Events == [a, b]) :-
    define_tree(both, sequence([insert(first_time(a)), insert(first_time(b))])),
    define_tree(first_time(X), one_shot(success_only, action(say(X, success)))),
    events(_),
    tick(both, success),
    tick(both, success),
    events(Events).

test(a_parameter_may_be_a_count_or_a_child, Events == [a, a, b, b, b]) :-
    define_tree(times(N, Child), repeat(N, Child)),
    define_tree(five, sequence([ insert(times(2, action(say(a, success)))),
                                 insert(times(3, action(say(b, success))))
                               ])),
    events(_),
    tick(five, success),
    events(Events).

test(a_parameter_may_choose_the_tree, Statuses == [success, failure]) :-
    define_tree(route(left), sequence([])),
    define_tree(route(right), selector([])),
    define_tree(go(Way), insert(route(Way))),
    findall(Status, ( member(Side, [left, right]), tick(go(Side), Status) ), Statuses).

test(a_recursion_that_ends_is_no_cycle, Events == [s(0), 0]) :-
    define_tree(countdown(0), sequence([])),
    define_tree(countdown(s(N)), sequence([action(say(N, success)), insert(countdown(N))])),
    events(_),
    tick(countdown(s(s(0))), success),
    events(Events).

test(a_cycle_is_listed, error(domain_error(acyclic_inserts, [c3, c1, c2, c3]))) :-
    define_tree(c1, insert(c2)),
    define_tree(c2, insert(c3)),
    define_tree(c3, insert(c1)).

test(a_cycle_through_a_parameter_is_found_on_use, error(domain_error(acyclic_inserts, _))) :-
    define_tree(via(Name), insert(Name)),
    define_tree(loops, insert(via(loops))),
    tick(loops, _).

test(an_undefined_insert_is_an_error_on_use, Path == [1]) :-
    define_tree(dangling, inverter(insert(missing))),
    catch(tick(dangling, _),
          error(existence_error(behavior_tree, missing), tree_context(place(_, Path, _), _)),
          true).

:- end_tests(inserts).

:- begin_tests(redefinition).

test(it_reaches_the_inserting_tree_but_not_its_agents, Events == [old, halt(old), new, old]) :-
    define_tree(part, action(say(old, running))),
    define_tree(middle, insert(part)),
    define_tree(whole, insert(middle)),
    new_agent(whole, Agent),
    events(_),
    tick(whole, running),
    define_tree(part, action(say(new, running))),
    tick(whole, running),
    tick(Agent, running),
    events(Events).

test(from_a_hook_it_waits_for_the_tick_to_end, Events == [old, halt(old), new]) :-
    Redefine = behavior_trees:define_tree(changing, action(say(new, success))),
    define_tree(changing, sequence([action(do(Redefine)), action(say(old, running))])),
    events(_),
    tick(changing, running),
    tick(changing, success),
    events(Events).

test(reloading_a_file_replaces_its_hooks_and_trees, Statuses == [success, failure]) :-
    tmp_file(agent, File),
    findall(Status,
            ( member(Given, [success, failure]),
              setup_call_cleanup(open(File, write, Out),
                                 format(Out, "behavior_trees:user_action(reloaded, ~w).~n\c
                                              :- behavior_trees:define_tree(r, \c
                                              action(reloaded)).~n",
                                        [Given]),
                                 close(Out)),
              load_files(File, []),
              tick(r, Status)
            ),
            Statuses).

:- end_tests(redefinition).
