:- module(bt_core_problems,
          [ tree_problems/2,            % +Tree, -Problems
            list_tree_problems/0
          ]).
:- use_module(definitions, [definition/4]).
:- use_module(errors, [throw_at/2]).
:- use_module(hooks, [has_clause/1]).
:- use_module(model, [draft_model/4, is_reachable/2, model_children/2]).
:- use_module(rebinding, [rebinding_guards/3]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(error), [existence_error/2, must_be/2]).
:- use_module(library(lists), [member/2, reverse/2]).

/** <module> Find what is wrong with a tree without running it */

%!  tree_problems(+Tree:callable, -Problems:list) is det.
%
%   Problems are, in the order of the nodes, those of Tree and of the trees that it inserts:
%
%     - no_clause(Place)
%       No clause of the node's hook has a head that matches.
%     - rebinding(Place)
%       This guard can bind a variable anew while an action that uses it is running. Under with/2
%       that action would be halted first.
%     - undefined_insert(Place)
%     - unreachable(Place)
%       The node's parent can never get as far as this child.
%
%   Place is `place(Tree, Path, Node)`, as for last_error_place/2. check/0 lists the same.

tree_problems(Tree, Problems) :-
    must_be(callable, Tree),
    copy_term(Tree, Name),
    (   definition(Name, _, Root, Options)
    ->  catch(problems(Name, Root, Options, Problems), needs_parameters,
              throw_at(tree(Name), error(instantiation_error, _)))
    ;   existence_error(behavior_tree, Tree)
    ).

%!  list_tree_problems is det.
%
%   Warns of the problems in every tree that makes sense without parameters.

list_tree_problems :-
    forall(( definition(Name, _, Root, Options),
             catch(problems(Name, Root, Options, Problems), Ball, unchecked(Ball)),
             member(Problem, Problems)
           ),
           print_message(warning, behavior_trees(problem(Problem)))).

% A tree may be malformed by the arguments of its inserts. The others are still to be checked.
unchecked(needs_parameters) => fail.
unchecked(error(Formal, Context)) => print_message(warning, error(Formal, Context)), fail.
unchecked(Ball) => throw(Ball).

problems(Name, Root, Options, Problems) :-
    draft_model(Name, Root, Options, Model),
    get_dict(nodes, Model, List),
    compound_name_arguments(Nodes, nodes, List),
    model_children(Model, Children),
    rebinding_guards(Nodes, Children, Guards),
    compound_name_arity(Nodes, _, Count),
    compound_name_arity(Rebinds, rebinds, Count),
    maplist(mark(Rebinds), Guards),
    phrase(report(1, [], tree{model:Model, nodes:Nodes, children:Children, rebinds:Rebinds}),
           Problems).

mark(Marks, Id) :-
    arg(Id, Marks, true).

% Upwards lists child positions from the node up. Nothing is said below an unreachable node.
report(Id, Upwards, Tree) -->
    { tree{model:Model, nodes:Nodes, children:Children, rebinds:Rebinds} :< Tree,
      arg(Id, Nodes, Node)
    },
    (   { is_reachable(Model, Id) }
    ->  (   { hook_problem(Node, What) }
        ->  problem(What, Model, Upwards, Node)
        ;   []
        ),
        (   { arg(Id, Rebinds, Mark), Mark == true }
        ->  problem(rebinding, Model, Upwards, Node)
        ;   []
        ),
        { arg(Id, Children, Ids) },
        report_children(Ids, 1, Upwards, Tree)
    ;   problem(unreachable, Model, Upwards, Node)
    ).

report_children([], _, _, _) -->
    [].
report_children([Id|Ids], Position, Upwards, Tree) -->
    report(Id, [Position|Upwards], Tree),
    { Next is Position + 1 },
    report_children(Ids, Next, Upwards, Tree).

problem(What, Model, Upwards, node(_, _, _, _, Source)) -->
    { get_dict(name, Model, Name),
      reverse(Upwards, Path),
      Problem =.. [What, place(Name, Path, Source)]
    },
    [Problem].

hook_problem(node(_, _, _, _, insert(_)), undefined_insert).
hook_problem(node(_, _, Kind, _, _), no_clause) :-
    hook_call(Kind, Call),
    \+ has_clause(Call).

hook_call(condition(Condition), user_condition(Condition)).
hook_call(with(Condition), user_condition(Condition)).
hook_call(for_some(Condition), user_condition(Condition)).
hook_call(for_each(Condition), user_condition(Condition)).
hook_call(action(Action), user_action(Action, _)).
hook_call(custom(Node), user_node(Node, _, _, _, _)).
hook_call(preemptive_utility_selector(Keys), Call) :-
    hook_call(utility_selector(Keys), Call).
hook_call(utility_selector(Keys), user_score(Key, _)) :-
    member(Key, Keys).
