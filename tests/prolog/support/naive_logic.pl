:- module(naive_logic,
          [ naive_holds/2,              % +Graph, +Spec
            reachable_graph/3,          % :Tick, +Starts, -Graph
            tableau_size/2              % +Formula, -Size
          ]).
:- use_module(library(apply), [foldl/4, include/3]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2, ord_list_to_assoc/2]).
:- use_module(library(lists), [append/2, append/3, member/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(ordsets), [ord_intersection/3, ord_subtract/3, ord_union/3]).
:- use_module(library(pairs), [group_pairs_by_key/2]).

/** <module> Temporal logic from the textbook, as an oracle

A graph is `graph(Starts, Ticks)`, where Ticks is an ordered set of `t(From, To, Label)` and a label
lists the propositions that are true. CTL is decided by fixed points over sets of ticks, and LTL by
the tableau of Clarke, Grumberg and Hamaguchi. Nothing is shared with the real checker.
*/

:- meta_predicate reachable_graph(3, +, -).

%!  reachable_graph(:Tick, +Starts, -Graph) is det.
%
%   Graph is all that `call(Tick, From, To, Label)` reaches from the states Starts.

reachable_graph(Tick, Starts0, graph(Starts, Ticks)) :-
    sort(Starts0, Starts),
    layers(Starts, Starts, Tick, Layers),
    append(Layers, Unsorted),
    sort(Unsorted, Ticks).

layers([], _, _, []) :-
    !.
layers(Frontier, Seen0, Tick, [Ticks|Layers]) :-
    findall(t(From, To, Label), (member(From, Frontier), call(Tick, From, To, Label)), Ticks),
    findall(To, member(t(_, To, _), Ticks), Targets0),
    sort(Targets0, Targets),
    ord_subtract(Targets, Seen0, New),
    ord_union(Seen0, New, Seen),
    layers(New, Seen, Tick, Layers).

%!  naive_holds(+Graph, +Spec) is semidet.

naive_holds(Graph, fair(Fairness, Spec)) :-
    !,
    holds(Spec, Graph, Fairness).
naive_holds(Graph, Spec) :-
    holds(Spec, Graph, []).

holds(invariant(P), Graph, _) :-
    holds(ctl(ag(P)), Graph, []).
holds(ctl(F), graph(Starts, Ticks), Fairness) :-
    findall(Set, (member(P, [true|Fairness]), sat(P, model(Ticks, _, _), Set)), Sets),
    Model = model(Ticks, Sets, Fair),
    fixed_point(fair_step(Model, Ticks), Ticks, Fair),
    sat(\+ F, Model, Against),
    ord_intersection(Against, Fair, FairAgainst),
    \+ ( member(t(From, _, _), FairAgainst), memberchk(From, Starts) ).
holds(ltl(F0), graph(Starts, Ticks), Fairness) :-
    unrolled(F0, F),
    parts(F, Nexts, Previouses),
    findall((\+ until(G, H) ; H), member(next(until(G, H)), Nexts), Eventualities),
    append(Fairness, Eventualities, Conditions),
    findall(From-(To-Label), member(t(From, To, Label), Ticks), Pairs),
    group_pairs_by_key(Pairs, Groups),
    list_to_assoc(Groups, Outgoing),
    findall(s(Start, first, []), member(Start, Starts), Firsts),
    reachable_graph(tableau_tick(Outgoing, F, Nexts, Previouses, Conditions), Firsts, Product),
    findall(met(C), member(C, Conditions), Met),
    holds(ctl(false), Product, Met).

sat(F, Model, Set) :-
    ctl_synonym(F, G),
    !,
    sat(G, Model, Set).
sat(true, model(Ticks, _, _), Ticks) :-
    !.
sat(\+ F, Model, Set) :-
    !,
    sat(F, Model, Others),
    sat(true, Model, All),
    ord_subtract(All, Others, Set).
sat((F, G), Model, Set) :-
    !,
    sat(F, Model, Left),
    sat(G, Model, Right),
    ord_intersection(Left, Right, Set).
sat(ex(F), Model, Set) :-
    !,
    fair_sat(F, Model, Next),
    sat(true, Model, All),
    predecessors(All, Next, Set).
sat(eu(F, G), Model, Set) :-
    !,
    sat(F, Model, Meanwhile),
    fair_sat(G, Model, Goal),
    fixed_point(backward_step(Meanwhile), Goal, Set).
sat(eg(F), Model, Set) :-
    !,
    sat(F, Model, Within),
    fixed_point(fair_step(Model, Within), Within, Set).
sat(P, model(Ticks, _, _), Set) :-
    include(is_labelled(P), Ticks, Set).

is_labelled(P, t(_, _, Label)) :-
    memberchk(P, Label).

fair_sat(F, Model, Set) :-
    sat(F, Model, Any),
    Model = model(_, _, Fair),
    ord_intersection(Any, Fair, Set).

ctl_synonym(ax(F), \+ ex(\+ F)).
ctl_synonym(ef(F), eu(true, F)).
ctl_synonym(ag(F), \+ ef(\+ F)).
ctl_synonym(af(F), \+ eg(\+ F)).
ctl_synonym(au(F, G), (af(G), \+ eu(\+ G, \+ (F ; G)))).
ctl_synonym(F, G) :-
    synonym(F, G).

synonym(false, \+ true).
synonym(not(F), \+ F).
synonym((C -> F ; G), (implies(C, F), (C ; G))).
synonym((F ; G), \+ (\+ F, \+ G)).
synonym(implies(F, G), \+ (F, \+ G)).
synonym(iff(F, G), (implies(F, G), implies(G, F))).

fixed_point(Step, Set0, Set) :-
    call(Step, Set0, Set1),
    (   Set1 == Set0
    ->  Set = Set0
    ;   fixed_point(Step, Set1, Set)
    ).

backward_step(Within, Set0, Set) :-
    predecessors(Within, Set0, Before),
    ord_union(Set0, Before, Set).

fair_step(model(_, Conditions, _), Within, Set0, Set) :-
    foldl(returns_to(Within, Set0), Conditions, Set0, Set).

returns_to(Within, Candidates, Condition, Set0, Set) :-
    ord_intersection(Candidates, Condition, Goal),
    fixed_point(backward_step(Within), Goal, Reaching),
    predecessors(Set0, Reaching, Set).

predecessors(Among, Ticks, Before) :-
    findall(From-true, member(t(From, _, _), Ticks), Pairs),
    sort(Pairs, Sorted),
    ord_list_to_assoc(Sorted, Sources),
    include(ends_in(Sources), Among, Before).

ends_in(Sources, t(_, To, _)) :-
    get_assoc(To, Sources, _).

% A state of the tableau has the next/1 formulas that the last tick promised, and the previous/1
% formulas that it made true.
tableau_tick(Outgoing, F, Nexts, Previouses, Conditions,
             s(From, Promised, Past), s(To, Promises, NewPast), Met) :-
    get_assoc(From, Outgoing, Ticks),
    member(To-Label, Ticks),
    sublist(Nexts, Promises),
    append([Label, Promises, Past], Known),
    (   Promised == first
    ->  \+ is_true(Known, F)
    ;   include(operand_is_true(Known), Nexts, Kept),
        Kept == Promised
    ),
    include(operand_is_true(Known), Previouses, NewPast),
    findall(met(C), (member(C, Conditions), is_true(Known, C)), Met).

sublist([], []).
sublist([X|Xs], Ys) :-
    (   Ys = [X|Rest]
    ;   Ys = Rest
    ),
    sublist(Xs, Rest).

operand_is_true(Known, Formula) :-
    arg(1, Formula, Operand),
    is_true(Known, Operand).

is_true(_, true) :- !.
is_true(Known, \+ F) :- !, \+ is_true(Known, F).
is_true(Known, (F, G)) :- !, is_true(Known, F), is_true(Known, G).
is_true(Known, until(F, G)) :- !, is_true(Known, (G ; F, next(until(F, G)))).
is_true(Known, since(F, G)) :- !, is_true(Known, (G ; F, previous(since(F, G)))).
is_true(Known, F) :- synonym(F, G), !, is_true(Known, G).
is_true(Known, F) :- memberchk(F, Known).

%!  tableau_size(+Formula, -Size) is det.
%
%   The naive check of this LTL formula takes time that is exponential in Size.

tableau_size(F0, Size) :-
    unrolled(F0, F),
    parts(F, Nexts, Previouses),
    length(Nexts, Future),
    length(Previouses, Past),
    Size is Future + Past / 2.

parts(F, Nexts, Previouses) :-
    elementary(F, next, until, Nexts),
    elementary(F, previous, since, Previouses).

elementary(F, Step, Until, Parts) :-
    findall(Part,
            ( sub_term(Sub, F),
              (   functor(Sub, Step, 1)
              ->  Part = Sub
              ;   functor(Sub, Until, 2),
                  Part =.. [Step, Sub]
              )
            ),
            Found),
    sort(Found, Parts).

unrolled(F, Unrolled) :-
    ltl_synonym(F, G),
    !,
    unrolled(G, Unrolled).
unrolled(F, Unrolled) :-
    F =.. [Name|Operands],
    memberchk(Name, [(\+), (','), next, previous, until, since]),
    !,
    findall(G, (member(Operand, Operands), unrolled(Operand, G)), Gs),
    Unrolled =.. [Name|Gs].
unrolled(P, P).

ltl_synonym(F, G) :-
    synonym(F, G).
ltl_synonym(weak_previous(F), \+ previous(\+ F)).
ltl_synonym(Formula, Meaning) :-
    Formula =.. [Name|Arguments],
    direction(Step, Until, Release, Eventually, Always),
    member(Bounds, [[], [_, _]]),
    (   Name == Eventually,
        append(Bounds, [F], Arguments),
        operator(Until, Bounds, [true, F], Meaning)
    ;   Name == Always,
        append(Bounds, [F], Arguments),
        operator(Release, Bounds, [false, F], Meaning)
    ;   Name == Release,
        append(Bounds, [F, G], Arguments),
        operator(Until, Bounds, [\+ F, \+ G], Dual),
        Meaning = (\+ Dual)
    ;   Name == Until,
        Arguments = [Low, High, F, G],
        bounded(Low, High, Step, Until, F, G, Meaning)
    ).

direction(next, until, release, eventually, always).
direction(previous, since, triggered, once, historically).

operator(Name, Bounds, Operands, Formula) :-
    append(Bounds, Operands, Arguments),
    Formula =.. [Name|Arguments].

bounded(0, 0, _, _, _, G, G) :-
    !.
bounded(0, inf, _, Until, F, G, Meaning) :-
    !,
    Meaning =.. [Until, F, G].
bounded(Low, High, Step, Until, F, G, Meaning) :-
    Low1 is max(0, Low - 1),
    (   High == inf
    ->  High1 = inf
    ;   High1 is High - 1
    ),
    Rest =.. [Until, Low1, High1, F, G],
    Later =.. [Step, Rest],
    (   Low =:= 0
    ->  Meaning = (G ; F, Later)
    ;   Meaning = (F, Later)
    ).
