:- module(bt_core_rebinding,
          [ rebinding_guards/3          % +Nodes, +Children, -Ids
          ]).
:- use_module(nodes, [hook_term/2]).
:- use_module(library(apply), [exclude/3, foldl/4, maplist/3]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module(library(lists), [append/2]).

/** <module> Find the guards that can bind a variable anew under a running action

A sequence without memory asks its condition again in every tick. If that gives another solution,
the action after it goes on with other arguments, and is never halted.

The walk keeps what each bound variable is: `guard(Id)` if that node binds it again in every tick
that gets this far, and else `held`.
*/

%!  rebinding_guards(+Nodes:compound, +Children:compound, -Ids:ordset) is det.
%
%   Argument Id of Nodes is that node of a model, and of Children the list of its children.

rebinding_guards(Nodes, Children, Ids) :-
    compound_name_arguments(Nodes, _, List),
    maplist(own_variables, List, Lists),
    copy_term(Lists, Numbered),
    numbervars(Numbered, 0, _),
    compound_name_arguments(Variables, variables, Numbered),
    empty_assoc(None),
    phrase(walk(1, tree(Nodes, Children, Variables), None, _), Found),
    sort(Found, Ids).

own_variables(node(_, _, Kind, _, _), Variables) :-
    (   hook_term(Kind, Term)
    ->  term_variables(Term, Variables)
    ;   Variables = []
    ).

% New lists `Variable-What` for the variables that the subtree binds.
walk(Id, Tree, Bound, New) -->
    { Tree = tree(Nodes, Children, Variables),
      arg(Id, Nodes, node(_, _, Kind, _, _)),
      arg(Id, Children, Ids),
      arg(Id, Variables, Own),
      exclude(is_bound(Bound), Own, Unbound),
      binder(Kind, Id, What),
      maplist(paired(What), Unbound, Fresh)
    },
    (   { Kind = action(_) }
    ->  foldl(guard_of(Bound), Own)
    ;   []
    ),
    { (   halts_on_change(Kind)
      ->  maplist(paired(held), Own, Seen)
      ;   maplist(paired(held), Unbound, Seen)
      ),
      foldl(bind, Seen, Bound, Inside),
      (   Kind = on_halt
      ->  Ids = [_CleanUp|Walked]       % which keeps the bindings that it began with
      ;   Walked = Ids
      ),
      passes_on(Kind, How)
    },
    walk_children(Walked, How, Tree, Inside, Below),
    { append([Fresh|Below], All),
      leaves_behind(Kind, All, New)
    }.

walk_children([], _, _, _, []) -->
    [].
walk_children([Id|Ids], How, Tree, Bound0, [New|Later]) -->
    walk(Id, Tree, Bound0, New),
    { passed(How, New, Passed),
      foldl(bind, Passed, Bound0, Bound)
    },
    walk_children(Ids, How, Tree, Bound, Later).

binder(Kind, Id, What) :-
    (   ( Kind = condition(_) ; Kind = with(_) ; Kind = for_some(_) )
    ->  What = guard(Id)
    ;   What = held
    ).

halts_on_change(with(_)).
halts_on_change(for_some(_)).

% How the later children of a node see what an earlier one has bound.
passes_on(Kind, How) :-
    (   ( Kind = sequence(Memory) ; Kind = parallel(_, _, Memory) )
    ->  (   Memory == none
        ->  How = anew
        ;   How = remembered
        )
    ;   Kind == if_then_else
    ->  How = anew
    ;   How = not_at_all
    ).

passed(anew, New, New).
passed(remembered, New, Held) :-
    maplist(held, New, Held).
passed(not_at_all, _, []).

leaves_behind(for_each(_), _, New) => New = [].
leaves_behind(one_shot(_), All, New) => maplist(held, All, New).
leaves_behind(_, All, New) => New = All.

guard_of(Bound, Variable) -->
    (   { get_assoc(Variable, Bound, guard(Id)) }
    ->  [Id]
    ;   []
    ).

is_bound(Bound, Variable) :-
    get_assoc(Variable, Bound, _).

bind(Variable-What, Bound0, Bound) :-
    put_assoc(Variable, Bound0, What, Bound).

paired(What, Variable, Variable-What).

held(Variable-_, Variable-held).
