:- module(bt_smv_node_table,
          [ node_table/2                % +Model, -Table
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [member/2, nth1/3, reverse/2, sum_list/2]).
:- use_module('../core/library_api', [model_children/2, node_statuses/3]).
:- use_module(custom_steps, [unrolled_steps/3]).
:- use_module(identifiers, [stem/2]).

/** <module> What is known of each node before the tick is unrolled
*/

%!  node_table(+Model, -Table) is det.
%
%   Argument Id of Table is a dict about that node: its `id`, `kind`, `source`, `children` (their
%   ids), a `stem` for names, the `statuses` that it can give, and how many `visits` it unrolls to.
%   For a custom node, `steps` is what unrolled_steps/3 gives.
%
%   @throws smv_refusal(Problem, Id) for a custom node that cannot be unrolled, or for too many
%           visits.

node_table(Model, Table) :-
    get_dict(nodes, Model, Nodes),
    model_children(Model, Children),
    length(Nodes, Count),
    functor(Table, nodes, Count),
    reverse(Nodes, Upwards),
    maplist(describe(Model, Children, Table), Upwards).

describe(Model, AllChildren, Table, node(Id, _, Kind, Labels, Source)) :-
    arg(Id, AllChildren, Children),
    maplist(visits(Table), Children, Counts),
    steps(Kind, Model, Children, Id, Steps),
    child_visits(Kind, Steps, Counts, Below),
    Visits is 1 + Below,
    must_be_small(Visits, Id),
    node_statuses(Model, Id, Statuses),
    node_stem(Id, Labels, Source, Stem),
    arg(Id, Table, node{id:Id, kind:Kind, source:Source, children:Children, stem:Stem,
                        statuses:Statuses, visits:Visits, steps:Steps}).

visits(Table, Id, Visits) :-
    arg(Id, Table, Node),
    get_dict(visits, Node, Visits).

steps(custom(Node), Model, Children, Id, Steps) :-
    !,
    maplist(node_statuses(Model), Children, Statuses),
    (   unrolled_steps(Node, Statuses, Unrolled)
    ->  Steps = Unrolled
    ;   throw(smv_refusal(custom(Node), Id))
    ).
steps(_, _, _, _, none).

child_visits(custom(_), Steps, Counts, Visits) :-
    !,
    get_dict(visits, Steps, Unrolled),
    findall(Count, (member(child_visit(_, I, _, _), Unrolled), nth1(I, Counts, Count)), All),
    sum_list(All, Visits).
child_visits(Kind, _, Counts, Visits) :-
    sum_list(Counts, Once),
    copies(Kind, Counts, Copies),
    Visits is Copies * Once.

must_be_small(Visits, Id) :-
    Limit = 100_000,
    (   Visits > Limit
    ->  throw(smv_refusal(limit(smv_visits(Limit)), Id))
    ;   true
    ).

copies(repeat(Rounds, at_once), _, Rounds) :- integer(Rounds), !.
copies(retry(Rounds, at_once), _, Rounds) :- integer(Rounds), !.
copies(random_selector(_), Children, Count) :- !, length(Children, Count).
copies(utility_selector(_), Children, Count) :- !, length(Children, Count).
copies(_, _, 1).

node_stem(Id, Labels, Source, Stem) :-
    (   member(named(Name), Labels),
        stem(Name, Stem),
        Stem \== ''
    ->  true
    ;   (   memberchk(Source, [action(Goal), condition(Goal)]),
            stem(Goal, Word),
            Word \== ''
        ->  true
        ;   functor(Source, Word, _)
        ),
        atom_concat(Word, Id, Stem)
    ).
