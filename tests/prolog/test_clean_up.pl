:- module(test_clean_up, []).
:- use_module(library(plunit)).
:- use_module('../../prolog/behavior_trees').

:- dynamic event/1.

% Runs its first child, and on a halt has the child Cleaner ticked.
behavior_trees:user_node(finally(_), tick(_), _, armed, tick(1)).
behavior_trees:user_node(finally(_), child(1, Status), State, State, Status).
behavior_trees:user_node(finally(Cleaner), halt, armed, done, clean_up(Cleaner)).

behavior_trees:user_action(gives(Name, Status), Status) :-
    assertz(event(Name)).
behavior_trees:user_action(throws, _) :-
    throw(oops).
behavior_trees:user_halt(gives(Name, _)) :-
    assertz(event(halt(Name))).
behavior_trees:user_condition(alarm) :-
    event(work).

working(Cleaner, custom(finally(2), [action(gives(work, running)), Cleaner])).

% What happens in Goal, after a first tick of Root.
events(Root, Goal, Events) :-
    define_tree(t, Root),
    retractall(event(_)),
    tick(t, running),
    catch(Goal, Error, assertz(event(caught(Error)))),
    findall(Event, event(Event), [work|Events]).

:- begin_tests(clean_up).

test(the_child_is_ticked_once_and_not_left_running, Events == [halt(work), tidy, halt(tidy)]) :-
    working(action(gives(tidy, running)), Root),
    events(Root, halt_agent(t), Events).

test(it_comes_before_a_preempting_action, Events == [halt(work), tidy, flee]) :-
    working(action(gives(tidy, success)), Working),
    events(preemptive_selector([sequence([condition(alarm), action(gives(flee, success))]),
                                Working]),
           tick(t, success), Events).

test(an_exception_ticks_nothing, Events == [halt(work), caught(oops)]) :-
    working(action(gives(tidy, success)), Working),
    events(selector([sequence([condition(alarm), action(throws)]), Working]), tick(t, _), Events).

test(its_own_exception_halts_what_it_started,
     Events == [halt(work), tidy, halt(tidy), caught(oops)]) :-
    working(parallel(success_on_all, [action(gives(tidy, running)), action(throws)]), Root),
    events(Root, halt_agent(t), Events).

test(the_child_must_exist) :-
    events(custom(finally(2), [action(gives(work, running))]), halt_agent(t),
           [halt(work), caught(error(domain_error(_, clean_up(2)), _))]).

:- end_tests(clean_up).
