:- module(bt_monitor_watching,
          [ start_watching/2,           % +Subject, :Options
            stop_watching/1,            % +Subject
            reported_agent/1            % -Agent
          ]).
:- use_module(library(apply), [convlist/3, maplist/3, partition/4]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(option), [option/2]).
:- use_module('../../behavior_trees', [population_agent/3]).
:- use_module('../core/library_api', [is_agent_handle/1, named_model/3, subject_program/3]).
:- use_module(foreign, [attach_watches/4, detach_watches/1, make_watch/3]).
:- use_module(members, [must_not_read_others/3]).
:- use_module(questions, [questions/2]).
:- use_module(tables, [compiled_monitor/3, is_branching/1]).

/** <module> The monitors of start_monitor/2, which stand outside the tree

A request is `request(Subject, TreeName, Module, Options)`. The agent's listener holds it, and comes
back with it to report a violation, and for new watches when the agent has been upgraded.
*/

:- meta_predicate start_watching(+, :).

:- public watches_after_upgrade/3, report_violation/4.

% A name stands for each default agent that its tree gets.
:- dynamic watched_name/2.              % Name, Request
:- volatile watched_name/2.

%!  start_watching(+Subject, :Options:list) is det.
%
%   If this raises an error, an earlier watch goes on.

start_watching(Subject, Module:Options) :-
    forall(option(on_violation(Closure), Options), must_be(callable, Closure)),
    subject_program(Subject, Program, Name),
    named_model(Program, Name, Model),
    Request = request(Subject, Name, Module, Options),
    specifications(Request, Model, Specs),
    (   Specs == []
    ->  throw(error(existence_error(specification, Name),
                    context(_, 'there is no invariant or LTL formula to watch')))
    ;   maplist(watch(Model, Module), Specs, Watches)
    ),
    attach_watches(Subject, Request, Program, Watches),
    (   is_name(Subject)
    ->  sig_atomic(with_mutex(bt_monitor, ( forget_name(Subject),
                                            assertz(watched_name(Subject, Request))
                                          )))
    ;   true
    ).

%!  stop_watching(+Subject) is det.

stop_watching(Subject) :-
    with_mutex(bt_monitor, forget_name(Subject)),
    catch(detach_watches(Subject), error(existence_error(Kind, Subject), Context),
          (   Kind == behavior_tree
          ->  throw(error(existence_error(Kind, Subject), Context))
          ;   true                      % it has been freed, and its watch with it
          )).

is_name(Subject) :-
    \+ is_agent_handle(Subject),
    \+ blob(Subject, bt_population).

forget_name(Subject) :-
    forall(( clause(watched_name(Name, _), true, Reference), Name =@= Subject ), erase(Reference)).

specifications(request(_, Name, _, Options), Model, Specs) :-
    (   option(specifications(Specs), Options)
    ->  must_be(list, Specs)
    ;   get_dict(specifications, Model, All),
        partition(is_known_as_branching, All, Branching, Specs),
        forall(member(Spec, Branching),
               print_message(warning, behavior_trees(ctl_not_watched(Name, Spec))))
    ).

% An error in it comes again when it is compiled, and then with its place.
is_known_as_branching(Spec) :-
    catch(is_branching(Spec), error(_, _), fail).

watch(Model, Module, Spec, Watch) :-
    compiled_monitor(Model, Module:Spec, Monitor),
    must_not_read_others(any, Model, Monitor),
    Monitor = monitor(_, Key, Problem, Goals, Tables),
    ( Goals == [] -> Questions = [] ; questions(Goals, Questions) ),
    get_dict(program, Model, Program),
    make_watch(Program, monitor(Spec, Key, Problem, Questions, Tables), Watch).

% A specification that does not suit the new tree is no reason to stop the agent.
watches_after_upgrade(Request, Program, Watches) :-
    Request = request(_, Name, Module, _),
    named_model(Program, Name, Model),
    specifications(Request, Model, Specs),
    convlist(watch_if_suitable(Model, Module), Specs, Watches).

watch_if_suitable(Model, Module, Spec, Watch) :-
    catch(watch(Model, Module, Spec, Watch), error(Formal, Context),
          ( get_dict(name, Model, Name),
            print_message(warning,
                          behavior_trees(no_longer_watched(Name, Spec, error(Formal, Context)))),
            fail
          )).

:- multifile bt_extension:agent_event/1.

bt_extension:agent_event(default_agent(Name)) :-
    functor(Name, Functor, Arity),
    functor(Watched, Functor, Arity),
    watched_name(Watched, Request),
    \+ Watched \= Name,
    subject_program(Watched, Program, _),
    watches_after_upgrade(Request, Program, Watches),
    attach_watches(Watched, Request, Program, Watches).

% Member is 0 unless the agent is one of a population.
report_violation(request(Subject, Name, Module, Options), Member, Spec, Tick) :-
    (   option(on_violation(Closure), Options)
    ->  (   blob(Subject, bt_population)
        ->  member_agent(Subject, Member, Agent)
        ;   Agent = Subject
        ),
        \+ \+ ( b_setval(bt_monitor_reported, agent(Agent)),
                ignore(call(Module:Closure, Spec, Tick))
              )
    ;   print_message(warning, behavior_trees(violated(Name, Member, Spec, Tick)))
    ).

% One that has died in this tick has no handle that could be used.
member_agent(Population, Index, Agent) :-
    (   population_agent(Population, Index, Living)
    ->  Agent = Living
    ;   Agent = population_agent(Population, Index)
    ).

%!  reported_agent(-Agent) is semidet.

reported_agent(Agent) :-
    nb_current(bt_monitor_reported, agent(Agent)).

:- multifile prolog:message//1.

prolog:message(behavior_trees(violated(Tree, Member, Spec, Tick))) -->
    [ 'Tree ~p'-[Tree] ],
    (   { Member == 0 }
    ->  []
    ;   [ ', agent ~d of the population'-[Member] ]
    ),
    [ ': tick ~d violates '-[Tick] ],
    specification(Spec).
prolog:message(behavior_trees(ctl_not_watched(Tree, Spec))) -->
    [ 'Tree ~p: not watching '-[Tree] ],
    specification(Spec),
    [ nl, '  CTL speaks of all runs, and a monitor sees one' ].
prolog:message(behavior_trees(no_longer_watched(Tree, Spec, Error))) -->
    [ 'Tree ~p has changed, and is no longer watched against '-[Tree] ],
    specification(Spec),
    [ nl ],
    prolog:translate_message(Error).

specification(named(Name, _)) -->
    !,
    [ '~p'-[Name] ].
specification(Spec) -->
    { copy_term_nat(Spec, Shown),
      numbervars(Shown, 0, _, [singletons(true)])
    },
    [ '~p'-[Shown] ].
