:- module(smv_models,
          [ define_random_model/2       % +Family, +Name
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(random), [random_between/3, random_member/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../../../prolog/behavior_trees').
:- use_module('../../../prolog/behavior_trees/core/model', [tree_model/2]).
:- use_module('../../../prolog/behavior_trees/smv/node_table', [node_table/2]).
:- use_module(random_trees, [random_tree/3]).

/** <module> Random trees with specifications, small enough for any checker
*/

%!  define_random_model(+Family, +Name) is det.
%
%   Family is `native` or `mixed`, which vary the nodes, or `sums` or `draws`, which vary the
%   expressions. Only `draws` has any/1.

define_random_model(Family, Name) :-
    repeat,
    tree(Family, Root, Options),
    define_tree(Name, Root, Options),
    tree_model(Name, Model),
    node_table(Model, Table),
    arg(1, Table, Top),
    get_dict(visits, Top, Visits),
    between(3, 30, Visits),
    !,
    get_dict(nodes, Model, Nodes),
    findall(Reference, reference(Nodes, Reference), References),
    length(Specs, 10),
    maplist(specification(References), Specs),
    findall(Invariant,
            ( between(1, 10, _), formula(References, invariant((p ; p ; \+ p)), Invariant) ),
            All, Specs),
    define_tree(Name, Root, [specifications(All)|Options]).

tree(Family, Root, Options) :-
    memberchk(Family, [native, mixed]),
    !,
    random_tree(Family, Drawn, [trees([Part-Inserted])|Options]),
    maplist(without_custom, [Drawn, Inserted], [Root, Body]),
    define_tree(Part, Body, Options).
tree(Family, selector([sequence([check(Test), update(First, Status)]), update(Second)]), Options) :-
    maplist(draw(Family),
            [ boolean(2), [let(t, integer(1) // 1), let(f, float(1)), statement, x := t mod 4,
                           y := truncate(f) mod 4],
              (boolean(1) -> failure ; success), [statement, statement], integer(1) mod 4
            ],
            [Test, First, Status, Second, Start]),
    draw(sums, integer(1) // 1, Gap),
    mapsubterms(before_gap, Start-Gap, Initial-Derived),
    Options = [ blackboard([ var(x, between(0, 3), 2), var(n, between(-3, 3), -2),
                             var(row, array(3, between(0, 3)), [0, 2, 1]),
                             var(mood, oneof([calm, 'F', 'very cross']), calm),
                             var(odd, oneof([1, 3, 7]), 3), transient(seen, boolean, false),
                             const(steps, [2, -1, 3]), var(y, between(0, 3), Initial),
                             derived(gap, Derived), derived(half, x / 2)
                           ]),
                environment([var(day, boolean, true)]),
                environment_update([day := (x < y)])
              ].

without_custom(Tree, Plain) :-
    mapsubterms(custom_as_selector, Tree, Plain).

custom_as_selector(Node, selector(Plain)) :-
    subsumes_term(custom(_, _), Node),
    Node = custom(_, Children),
    without_custom(Children, Plain).

before_gap(gap, n).
before_gap(y, x).
before_gap(half, 0.5).
before_gap(day, true).

%   Replaces each nonterminal of a template by one of its forms, and so on down.

draw(Family, Template, Term) :-
    mapsubterms(expand(Family), Template, Term).

expand(Family, Nonterminal, Term) :-
    findall(Form, form(Family, Nonterminal, Form), Forms),
    random_member(Chosen, Forms),
    draw(Family, Chosen, Term).

form(_, integer(_), Form) :-
    member(Form, [x, y, n, odd, gap, -2, 1, 3]).
form(Family, integer(Depth), Form) :-
    succ(Less, Depth),
    I = integer(Less),
    (   member(Form, [ I + I, I - I, I * I, min(I, I), max(I, I), -(I), abs(I), sign(I), \ I,
                       I // divisor, I div divisor, I mod divisor, I rem divisor, I * 2 / 2,
                       gcd(I, I), I /\ I, I xor I, I >> 1, I ** 2, (boolean(Less) -> I ; I),
                       nth0(I mod 3, row), nth1(I mod 3 + 1, steps), nth0(x, [I, I, 0, 1]),
                       round(float(Less)), floor(float(Less))
                     ])
    ;   Family == draws,
        member(Form, [any([I, I]), any(between(-1, 1)), any(between(n, 3)), any(row),
                       any([I, 2, I], [x, 0, half]), any([0, I], [n + 2, 0.5])
                     ])
    ).
form(_, divisor, Form) :-
    member(Form, [2, 3, -2, odd, -odd, 2 * n + 1, n]).
form(_, float(Depth), Form) :-
    member(Form, [ half, sqrt(x), integer(Depth) / 4, sin(integer(0)), (day -> half ; 1.5),
                   2.0 / odd
                 ]).
form(_, boolean(_), Form) :-
    member(Form, [day, seen, mood == calm, mood \== 'F', x < y]).
form(_, boolean(Depth), Form) :-
    succ(Less, Depth),
    I = integer(Less),
    B = boolean(Less),
    member(Form, [ I < I, I >= I, I =:= I, (B, B), (B ; B), \+ B, B == B, float(Less) > I,
                   (n =\= 0, 6 // n > I)
                 ]).
form(draws, boolean(_), maybe(Odds)) :-
    member(Odds, [0.25, 0, 1, x / 3, half, any([0, 1])]).
form(_, statement, Form) :-
    I = integer(2),
    member(Form, [ x := I mod 4, y := I mod 4, n := max(-3, min(3, I)), n := integer(0) rem 5,
                   n := (day -> n + 1 ; 0), y := nth0(y, row), y := 6 / (x + 1) // 2,
                   seen := boolean(1), nth0(x mod 3, row) := I mod 4, nth1(max(y, 1), row) := x,
                   row := [nth0(2, row), nth0(0, row), integer(1) mod 4],
                   odd := (boolean(1) -> 7 ; x > 2 -> x ; 1),
                   mood := nth0(integer(1) mod 3, [calm, 'F', 'very cross']),
                   (boolean(1) -> statement ; boolean(0) -> y := x ; x := y)
                 ]).

reference(_, root).
reference(Nodes, Reference) :-
    member(node(_, _, Kind, Labels, Source), Nodes),
    (   member(named(Reference), Labels)
    ;   functor(Kind, Leaf, _),
        memberchk(Leaf, [action, condition, check, update, wait]),
        Reference = Source
    ).

specification(References, Spec) :-
    random_member(Template,
                  [ invariant((p ; p ; p)), ltl(linear(2)), ltl(always(implies(p, linear(1)))),
                    ltl(always(implies((p, previous(p)), next(p)))), ctl(branching(2)),
                    ctl(ef((p, ex((p, ex(p)))))), ctl(ag(implies(p, branching(1)))),
                    fair([p], ltl(always(eventually(p)))), fair([p, p], ctl(branching(2)))
                  ]),
    formula(References, Template, Spec).

formula(References, Template, Formula) :-
    mapsubterms(subformula(References), Template, Formula).

subformula(References, p, Proposition) :-
    random_between(0, 3, N),
    random_member(Reference, References),
    copy_term(Reference, Node),
    random_member(Status, [success, failure, running]),
    random_member(Proposition,
                  [ x =:= N, y =:= N, x < y, day, x =:= before(x), before(y) < N, ticked(Node),
                    \+ ticked(Node), status(Node, Status), \+ status(Node, Status),
                    status(root, Status)
                  ]).
subformula(References, Nonterminal, Formula) :-
    compound(Nonterminal),
    Nonterminal =.. [Logic, Depth],
    memberchk(Logic, [linear, branching]),
    (   succ(Less, Depth)
    ->  F =.. [Logic, Less],
        findall(Form, operator(Logic, F, Form), Forms),
        random_member(Template, Forms)
    ;   Template = p
    ),
    formula(References, Template, Formula).

operator(_, F, Form) :-
    member(Form, [(F, F), \+ F, iff(F, F), (F -> F ; F)]).
operator(branching, F, Form) :-
    member(Form, [ax(F), ex(F), af(F), ef(F), ag(F), eg(F), au(F, F), eu(F, F)]).
operator(linear, F, Form) :-
    member(Form, [next(F), previous(F), weak_previous(F)]).
operator(linear, F, Form) :-
    member(Names-Operands, [ [eventually, always, once, historically]-[F],
                             [until, release, since, triggered]-[F, F]
                           ]),
    member(Name, Names),
    random_member(Low-High, [0-inf, 0-inf, 0-0, 0-2, 1-1, 1-3, 2-inf]),
    Form =.. [Name, Low, High|Operands].
