% A swarm of ants that search a field for food and carry it home.
%
%     swipl examples/swarm.pl [ANTS [TICKS]]
%
% Every leaf is an expression, so the whole swarm is ticked without calling Prolog.

:- use_module('../prolog/behavior_trees').
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, sum_list/2]).
:- use_module(library(main), [main/0]).
:- initialization(main, main).

:- define_tree(ant,
       selector([ sequence([ check((laden, x =:= 0, y =:= 0)),
                             update([laden := false, crumbs := crumbs + 1])
                           ]),
                  sequence([check(laden), update([x := x - sign(x), y := y - sign(y)])]),
                  sequence([check(on_food), update([laden := true])]),
                  update([ x := max(-edge, min(edge, x + any([-1, 0, 1]))),
                           y := max(-edge, min(edge, y + any([-1, 0, 1])))
                         ])
                ]),
       [ blackboard([ const(edge, 12),
                      var(x, between(-edge, edge), 0),
                      var(y, between(-edge, edge), 0),
                      var(laden, boolean, false),
                      var(crumbs, integer, 0),
                      derived(on_food, abs(x - 6) + abs(y - 4) =< 2)
                    ])
       ]).

main(Arguments) :-
    maplist(atom_number, Arguments, Numbers),
    (   Numbers = [Ants, Ticks]
    ->  true
    ;   Numbers = [Ants]
    ->  Ticks = 100
    ;   Ants = 100_000,
        Ticks = 100
    ),
    current_prolog_flag(cpu_count, Threads),
    new_population(ant, Ants, Swarm, [seed(1)]),
    get_time(Start),
    forall(between(1, Ticks, _), tick_population(Swarm, [threads(Threads)])),
    get_time(End),
    population_get(Swarm, crumbs, Crumbs),
    population_get(Swarm, laden, Laden),
    free_population(Swarm),
    sum_list(Crumbs, Home),
    aggregate_all(count, member(true, Laden), Carrying),
    format("After ~D ticks, ~D ants have brought home ~D crumbs, and ~D are carrying one.~n",
           [Ticks, Ants, Home, Carrying]),
    Rate is Ticks / (End - Start),
    format("The swarm ticks at ~1f Hz on ~d threads: ~1f million ants a second.~n",
           [Rate, Threads, Rate * Ants / 1e6]).
