:- module(bt_verify_reach,
          [ reachable_effect/2,         % +Model, -Effect
            is_library/1,               % +Module
            has_own_clause/1            % +Head
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(hooks, [hook_leaf/3]).

/** <module> What the hooks that a search leaves open might do

This reads their clauses and calls nothing. Any term that names a predicate counts as a call of it,
which covers closures. It misses a goal that is put together at run time.
*/

%!  reachable_effect(+Model, -Effect) is nondet.
%
%   Effect is `writes_blackboard(Id)`, where Id is an action; `changes(Name/Arity)`; or
%   `outlasts_halt(Id)`, if the action may leave a thread that is still ending.

reachable_effect(Model, Effect) :-
    setup_call_cleanup(trie_new(Seen),
                       findall(Each, leaf_effect(Model, Seen, Each), All),
                       trie_destroy(Seen)),
    sort(All, Effects),
    member(Effect, Effects).

leaf_effect(Model, Seen, Effect) :-
    hook_leaf(Model, Id, Kind),
    hook_call(Kind, Call),
    copy_term(Call, Head),
    readable_clause(behavior_trees:Head, Module, Body),
    mention(Module, Body, Seen, Mention),
    effect(Mention, Id, Effect).

hook_call(action(Action), Call) => member(Call, [user_action(Action, _), user_halt(Action)]).
hook_call(utility_selector(_), Call) => Call = user_score(_, _).
hook_call(preemptive_utility_selector(_), Call) => Call = user_score(_, _).
hook_call(Kind, Call) => arg(1, Kind, Condition), Call = user_condition(Condition).

readable_clause(Head, Module, Body) :-
    catch(clause(Head, Body, Reference), error(_, _), fail),
    clause_property(Reference, module(Module)).

% Each predicate is read once, so an effect is put down to the first leaf that reaches it.
mention(Module, Term, Seen, Mention) :-
    callable(Term),
    (   Term = Inner:Plain,
        atom(Inner)
    ->  mention(Inner, Plain, Seen, Mention)
    ;   Mention = Term
    ;   compound(Term),
        arg(_, Term, Argument),
        mention(Module, Argument, Seen, Mention)
    ;   named_predicate(Module, Term, Head),
        trie_insert(Seen, Head),
        readable_clause(Head, Context, Body),
        mention(Context, Body, Seen, Mention)
    ).

named_predicate(Module, Term, Definer:Head) :-
    functor(Term, Name, Given, _),
    current_module(Module),
    load_if_own(Module, Name, Given),
    current_predicate(Name, Module:Head),
    functor(Head, _, Arity),
    Arity >= Given,
    predicate_property(Module:Head, implementation_module(Definer)),
    \+ is_library(Definer).

% A predicate of the program's that is to be autoloaded has no clauses to read yet.
load_if_own(Module, Name, Given) :-
    forall(( atom(Name),
             Most is Given + 7,
             between(Given, Most, Arity),
             functor(Head, Name, Arity),
             predicate_property(Module:Head, autoload(File)),
             current_prolog_flag(home, Home),
             \+ ( atom(File), sub_atom(File, 0, _, _, Home) ),
             File \= library(_)
           ),
           ignore(predicate_property(Module:Head, defined))).

%!  is_library(+Module) is semidet.
%
%   Module belongs to SWI-Prolog or to this pack.

is_library(Module) :-
    (   module_property(Module, class(user))
    ->  is_of_pack(Module)
    ;   \+ module_property(Module, class(test))
    ).

%!  has_own_clause(+Head) is semidet.
%
%   The program has added a clause to this multifile predicate of a library.

has_own_clause(Head) :-
    \+ \+ ( catch(clause(Head, _, Reference), error(_, _), fail),
            clause_property(Reference, module(Module)),
            ( Module == user ; \+ is_library(Module) )
          ).

is_of_pack(Module) :-
    (   module_property(Module, file(File))
    ->  module_property(behavior_trees, file(Core)),
        file_name_extension(Folder, _, Core),
        atom_concat(Folder, /, Prefix),
        sub_atom(File, 0, _, _, Prefix)
    ;   ( Module == bt_extension -> true ; sub_atom(Module, 0, _, _, bt_sandbox_) )
    ).

effect(Term, Id, writes_blackboard(Id)) :-
    functor(Term, blackboard_set, _, _).
effect(run_in_thread(_, _, _), Id, outlasts_halt(Id)).
effect(Term, _, changes(Name/Arity)) :-
    compound(Term),
    compound_name_arguments(Term, Change, [Clause|_]),
    memberchk(Change, [assert, asserta, assertz, retract, retractall]),
    strip_module(Clause, _, Plain),
    callable(Plain),
    ( Plain = (Rule :- _) -> strip_module(Rule, _, Head) ; Head = Plain ),
    callable(Head),
    functor(Head, Name, Arity, _).
