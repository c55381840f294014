:- module(bt_verify_translate,
          [ safe_goal/4                 % +Box, +Variant, +Goal, -Safe
          ]).
:- use_module(library(apply), [foldl/6, maplist/4]).
:- use_module(library(lists), [append/3, member/2, same_length/2]).
:- use_module(library(prolog_code), [extend_goal/3]).
:- use_module(library(record), [(record)/1, op(_, _, record)]).
:- use_module(library(solution_sequences), [call_nth/2]).
:- use_module(box, [box_setting/2, note/2, refuse_hook/2]).
:- use_module(clauses, [program_clause/2]).
:- use_module(database, [database_model/5]).
:- use_module(effects, [effect_model/4, unknown_call/4]).
:- use_module(hook_api, [hook_api_model/5, is_core_predicate/2]).
:- use_module(pure, [is_pure/1]).
:- use_module(store, [reading_goal/4, stored_clause/5]).
:- use_module(tables, [negated_table/2, note_call/3, tabled_body/5]).

/** <module> Copies of a program's predicates, in which every call is accounted for

A predicate is copied into the box when it is first called. In the copy, each goal is one of these:

  - a call of another copy, or of a stub;
  - a predicate of pure.pl, with its goal arguments translated in turn;
  - a model of database.pl, effects.pl or hook_api.pl;
  - a call that cannot be looked into, with a note of that;
  - a goal that is not known until it runs, and is translated then.

The `undoable` variant of a copy serves the environment, and has a mark after each goal. See
environment.pl; `committed` is the same without marks. The variants `asking` and `asking_of_past`
serve the goals of propositions, which may change nothing.
*/

% Goals are looked up in `module`, and `context` qualifies their meta-arguments. The two differ only
% in a transparent predicate.
:- record scope(box, variant, module, context, caller).

:- public
    call_goal/2, call_body/3, link/2, negate/2, call_function/4,
    closure/3, closure/4, closure/5, closure/6, closure/7, closure/8, closure/9.

%!  safe_goal(+Box, +Variant, +Goal, -Safe) is det.
%
%   Safe does in Box what Goal does outside it. Goal is qualified. A hook's Variant is `plain`.

safe_goal(Box, Variant, Module:Goal, Safe) :-
    dynamic([ Box:'$callee'/5,          % Head, Module, Context, Variant, Callee
              Box:'$called'/4,          % Head, Module, Scope, Safe
              Box:'$declared'/1         % Indicator of a copy
            ]),
    body(Goal, scope(Box, Variant, Module, Module, root), Safe).

% Control

body(Goal, Scope, Safe), var(Goal) => goal(Goal, Scope, Safe).
body(Goal, Scope, Safe), scope_variant(Scope, undoable), leaves_no_choice(Goal, Scope) =>
    committed(Goal, Scope, Safe).
body((A, B), Scope, Safe) => Safe = (SA, SB), body(A, Scope, SA), body(B, Scope, SB).
body((A ; B), Scope, Safe) => Safe = (SA ; SB), body(A, Scope, SA), alternative(B, Scope, SB).
body((A -> B), Scope, Safe) => Safe = (SA -> SB), committed(A, Scope, SA), body(B, Scope, SB).
body((A *-> B), Scope, Safe) => Safe = (SA *-> SB), body(A, Scope, SA), body(B, Scope, SB).
body(\+ A, Scope, Safe) => Safe = (\+ SA), body(A, Scope, SA).
body($(A), Scope, Safe) => Safe = $(SA), body(A, Scope, SA).
body(Goal, _, Safe), memberchk(Goal, [!, $, true]) => Safe = Goal.
body(Module:Goal, Scope0, Safe), atom(Module) =>
    set_scope_fields([module(Module), context(Module)], Scope0, Scope),
    body(Goal, Scope, Safe).
body(@(Goal, Context), Scope0, Safe), atom(Context), nonvar(Goal) =>
    scope_module(Scope0, Outer),
    strip_module(Outer:Goal, Module, Plain),
    set_scope_fields([module(Module), context(Context)], Scope0, Scope),
    body(Plain, Scope, Safe).
body(Goal, Scope, Safe) => goal(Goal, Scope, Safe).

leaves_no_choice((A, B), Scope) =>
    leaves_no_choice(A, Scope),
    leaves_no_choice(B, Scope).
leaves_no_choice(Goal, Scope) =>
    callable(Goal),
    functor(Goal, Name, _, _),
    memberchk(Name, [ \+, forall, findall, once, ignore, snapshot, transaction, asserta, assertz,
                      retractall
                    ]),
    scope_module(Scope, Module),
    predicate_property(Module:Goal, built_in).

% No later solution of the environment can resume inside Goal, so it needs no marks.
committed(Goal, Scope0, Safe) :-
    (   scope_variant(Scope0, undoable)
    ->  set_variant_of_scope(committed, Scope0, Scope)
    ;   Scope = Scope0
    ),
    body(Goal, Scope, Inner),
    marked(Scope0, Inner, Safe).

% Backtracking may resume here.
alternative(Body, Scope, Safe) :-
    body(Body, Scope, Plain),
    (   scope_variant(Scope, undoable)
    ->  marked(Scope, true, Mark),
        Safe = (Mark, Plain)
    ;   Safe = Plain
    ).

marked(scope(Box, undoable, _, _, _), Goal, Marked) =>
    Marked = (Goal, bt_verify_environment:mark(Box)).
marked(_, Goal, Marked) =>
    Marked = Goal.

goal(Goal, Scope, Safe) :-
    (   known_goal(Goal, Scope, Known)
    ->  (   scope_variant(Scope, undoable),
            needs_no_mark(Scope, Goal)
        ->  Safe = Known
        ;   marked(Scope, Known, Safe)
        )
    ;   Safe = bt_verify_translate:call_goal(Scope, Goal)
    ).

% A test changes nothing, and a copy has marks of its own unless it is tabled.
needs_no_mark(_, Goal) :-
    functor(Goal, Name, 2, _),
    memberchk(Name, [=, \=, ==, \==, is, <, >, =<, >=, =:=, =\=]).
needs_no_mark(Scope, Goal) :-
    \+ functor(Goal, call, _, _),
    callee(Scope, Goal, Callee),
    Callee = copy(Module:_, _, _),
    \+ predicate_property(Module:Goal, tabled).

% A goal that is still unknown when it runs nearly always raises an error.
call_goal(Scope, Goal) :-
    (   program_call(Scope, Goal, Safe)
    ->  call(Safe)
    ;   callable(Goal),
        body(Goal, Scope, Safe),
        Safe \== bt_verify_translate:call_goal(Scope, Goal)
    ->  call(Safe)
    ;   Scope = scope(Box, _, Module, _, _),
        ( call(Module:Goal) *-> Truth = true ; Truth = false ),
        strip_module(Goal, _, Plain),
        functor(Plain, Name, Arity),
        note(Box, outside(Name/Arity)),
        Truth == true
    ).

% A call of one of the program's own predicates is translated once, whatever its arguments.
program_call(Scope, Goal, Safe) :-
    Scope = scope(Box, Variant, _, Context, Caller),
    compound(Goal),
    compound_name_arguments(Goal, call, [Closure|Extra]),
    strip_module(Context:Closure, Module, Plain),
    callable(Plain),
    Plain \= _:_,
    extend_goal(Plain, Extra, Called),
    (   Box:'$called'(Called, Module, Scope, Known)
    ->  true
    ;   functor(Called, Name, Arity, Type),
        functor(Head, Name, Arity, Type),
        (   callee(scope(Box, Variant, Module, Module, Caller), Head, Callee),
            ( Callee = copy(_, _, _) ; Callee = static_facts(_) )
        ->  body(Module:Head, Scope, Known)
        ;   Known = none
        ),
        assertz(Box:'$called'(Head, Module, Scope, Known)),
        Head = Called
    ),
    Known \== none,
    Safe = Known.

% Calls

known_goal(Goal, Scope, Safe) :-
    callable(Goal),
    Goal \= _:_,
    (   compound(Goal),
        compound_name_arguments(Goal, call, [Closure|Extra])
    ->  is_known_closure(Closure),
        extend_goal(Closure, Extra, Called),
        scope_context(Scope, Context),
        body(Context:Called, Scope, Inner),
        Safe = call(Inner)
    ;   callee(Scope, Goal, Callee),
        call_of(Callee, Goal, Scope, Safe)
    ).

is_known_closure(Closure) :-
    strip_module(Closure, _, Plain),
    callable(Plain),
    Plain \= _:_.

call_of(stub(Module:Name), Goal, Scope, Safe) :-
    Goal =.. [_|Arguments],
    Replaced =.. [Name|Arguments],
    body(Module:Replaced, Scope, Safe).
call_of(copy(Indicator, Name, Modes), Goal, Scope, Safe) :-
    calls(Scope, Indicator),
    scope_box(Scope, Box),
    scope_context(Scope, Context),
    Goal =.. [_|Arguments],
    foldl(qualified_argument(Context), Modes, Arguments, Qualified, Box:Copy, Safe),
    Copy =.. [Name|Qualified].
call_of(static_facts(Definer), Goal, _, Definer:Goal).
call_of(opaque(Definer:Name/Arity, Modes), Goal, Scope, Safe) :-
    (   control_model(Definer:Goal, Scope, Model)
    ->  Model = known(Safe)
    ;   model(Definer:Name/Arity, Goal, Scope, Touches, Model)
    ->  Model \== later,
        calls(Scope, Touches),
        with_original(Model, Goal, Modes, Scope, Safe)
    ;   is_pure(Definer:Name/Arity)
    ->  original(Goal, Modes, Scope, Safe)
    ;   scope_box(Scope, Box),
        (   member(Mode, Modes),
            is_goal_mode(Mode)
        ->  note(Box, may_outlive_search)       % the callee could keep the goal and call it later
        ;   true
        ),
        unknown_call(Box, Definer:Name/Arity, Goal, Model),
        with_original(Model, Goal, Modes, Scope, Safe)
    ).

model(Definer:_, Goal, scope(Box, Variant, _, Context, _), Touches, Model) :-
    (   Definer == behavior_trees
    ->  hook_api_model(Goal, Box, Variant, Touches, Model)
    ;   Definer == system,
        database_model(Context:Goal, Box, Variant, Touches, Model)
    ->  true
    ;   effect_model(Definer:Goal, Box, Touches, Model)
    ),
    !.

calls(scope(Box, _, _, _, Caller), Callee) :-
    (   Callee == nothing
    ->  true
    ;   is_list(Callee)
    ->  forall(member(Each, Callee), note_call(Box, Caller, Each))
    ;   note_call(Box, Caller, Callee)
    ).

% The built-ins that call a goal in a way which their meta_predicate declaration does not tell.
control_model(system:Goal, Scope, Model) :-
    Goal =.. [Name, Try, Ball, Recovery],
    memberchk(Name, [catch, catch_with_backtrace]),
    scope_box(Scope, Box),
    meta_goal(Try, Scope, SafeTry),
    meta_goal(Recovery, Scope, SafeRecovery),
    Safe =.. [Name, SafeTry, Ball, (bt_verify_box:must_not_be_refused(Box), SafeRecovery)],
    Model = known(Safe).
control_model(system:Goal, Scope, Model) :-
    functor(Goal, Name, _),
    memberchk(Name, [snapshot, transaction]),
    scope_box(Scope, Box),
    predicate_property(system:Goal, meta_predicate(Declared)),
    Declared =.. [_|Modes],
    original(Goal, Modes, Scope, Safe),
    Model = known(setup_call_cleanup(bt_verify_store:use_working_copy(Box, _), Safe,
                                     bt_verify_store:changes_are_undone(Box))).
control_model(system:phrase(Body, List), Scope, Model) :-
    control_model(system:phrase(Body, List, []), Scope, Model).
control_model(system:Goal, Scope, Model) :-
    Goal =.. [Name, Body, List, Rest],
    memberchk(Name, [phrase, call_dcg]),
    (   nonvar(Body),
        catch(dcg_translate_rule((phrase --> Body), (phrase(S0, S) :- Called)), error(_, _), fail)
    ->  meta_goal(Called, Scope, Safe),
        Model = known(( S0 = List, S = Rest, call(Safe) ))
    ;   Model = later
    ).
control_model(system:apply(Closure, Extra), Scope, Model) :-
    (   is_list(Extra)
    ->  Goal =.. [call, Closure|Extra],
        body(Goal, Scope, Safe),
        Model = known(Safe)
    ;   Model = later
    ).
% foreach/2 calls its goal again without undoing it, and a translation has variables of its own.
control_model(aggregate:foreach(Generator, Goal), Scope,
              known(aggregate:foreach(Safe, bt_verify_translate:call_goal(Scope, Context:Goal)))) :-
    scope_context(Scope, Context),
    meta_goal(Generator, Scope, Safe).
control_model(system:tnot(Goal), Scope, known(bt_verify_translate:negate(Scope, Goal))).
control_model(system:Goal, Scope,
              known(bt_verify_translate:call_function(Scope, Dict, Function, Value))) :-
    compound(Goal),
    compound_name_arguments(Goal, '.', [Dict, Function, Value]).
control_model(prolog_debug:assertion(Goal), Scope,
              known(( \+ \+ Safe -> true ; throw(error(assertion_failed(Goal), _)) ))) :-
    meta_goal(Goal, Scope, Safe).

negate(Scope0, Goal) :-
    set_variant_of_scope(plain, Scope0, Scope),
    (   body(Goal, Scope, Box:Copy),
        link(Box, Copy),
        clause(Box:Copy, Body),
        negated_table(Body, Negation)
    ->  call(Negation)
    ;   throw(error(permission_error(tnot, non_tabled_procedure, Goal), _))
    ).

call_function(Scope, Dict, Function, Value) :-
    (   compound(Function),
        is_dict(Dict, Module),
        \+ ( compound_name_arity(Function, Name, _), memberchk(Name, [get, put]) )
    ->  call_goal(Scope, call(Module:Function, Dict, Value))
    ;   call('.', Dict, Function, Value)
    ).

% Meta-arguments

% A copy is no meta-predicate, so its caller does what the system would do.
qualified_argument(Context, Mode, Argument, Qualified, Call, Goal) :-
    (   is_goal_mode(Mode)
    ->  Goal = ( strip_module(Context:Argument, Module, Plain), Qualified = Module:Plain, Call )
    ;   Qualified = Argument,
        Goal = Call
    ).

is_goal_mode(Mode) :-
    ( integer(Mode) -> true ; memberchk(Mode, [:, ^, //]) ).

% The placeholders are only looked for where a model can have them, and not in the hook's own terms.
with_original(original, Goal, Modes, Scope, Safe) => original(Goal, Modes, Scope, Safe).
with_original(original(Goal), _, Modes, Scope, Safe) => original(Goal, Modes, Scope, Safe).
with_original((A, B), Goal, Modes, Scope, Safe) =>
    Safe = (SafeA, SafeB),
    with_original(A, Goal, Modes, Scope, SafeA),
    with_original(B, Goal, Modes, Scope, SafeB).
with_original(Model, _, _, _, Safe) => Safe = Model.

original(Goal, Modes, Scope, Safe) :-
    Goal =.. [Name|Arguments],
    maplist(safe_argument(Scope), Modes, Arguments, SafeArguments),
    Plain =.. [Name|SafeArguments],
    Scope = scope(_, _, Module, Context, _),
    (   predicate_property(Module:Plain, transparent)
    ->  Safe = @(Module:Plain, Context)
    ;   predicate_property(system:Plain, system)
    ->  Safe = Plain
    ;   Safe = Module:Plain
    ).

safe_argument(Scope, 0, Goal, Safe) =>
    meta_goal(Goal, Scope, Safe).
safe_argument(Scope, ^, Goal, Safe) =>
    without_carets(Goal, Bound, Plain),
    meta_goal(Plain, Scope, Inner),
    term_variables(Plain, Own),
    term_variables(Own-Inner, All),
    append(Own, Added, All),
    Safe = (Bound-Added)^Inner.
safe_argument(Scope, Count, Closure, Safe), integer(Count) =>
    length(Extra, Count),
    (   is_known_closure(Closure),
        extend_goal(Closure, Extra, Goal),
        meta_goal(Goal, Scope, Module:Extended),
        Extended =.. Parts,
        same_length(Extra, Last),
        append(Front, Last, Parts),
        Last == Extra,
        term_variables(Closure, Own),
        term_variables(Own-Front, All),
        All == Own                      % any other variable would stay bound from call to call
    ->  Short =.. Front,
        Safe = Module:Short
    ;   Safe = bt_verify_translate:closure(Scope, Closure)
    ).
safe_argument(_, _, Argument, Safe) =>
    Safe = Argument.

% Fails for a goal that is not known yet, since it may turn out to bind variables with `^`.
without_carets(Goal, _, _), var(Goal) => fail.
without_carets(Variable^Goal, Bound, Plain) =>
    Bound = Variable-Others,
    without_carets(Goal, Others, Plain).
without_carets(Module:Goal, Bound, Plain) =>
    Plain = Module:Inner,
    without_carets(Goal, Bound, Inner).
without_carets(Goal, Bound, Plain) =>
    Bound-Plain = []-Goal.

meta_goal(Goal, Scope, Safe) :-
    scope_context(Scope, Context),
    body(Context:Goal, Scope, Safe).

closure(Scope, F, A) :- call_goal(Scope, call(F, A)).
closure(Scope, F, A, B) :- call_goal(Scope, call(F, A, B)).
closure(Scope, F, A, B, C) :- call_goal(Scope, call(F, A, B, C)).
closure(Scope, F, A, B, C, D) :- call_goal(Scope, call(F, A, B, C, D)).
closure(Scope, F, A, B, C, D, E) :- call_goal(Scope, call(F, A, B, C, D, E)).
closure(Scope, F, A, B, C, D, E, G) :- call_goal(Scope, call(F, A, B, C, D, E, G)).
closure(Scope, F, A, B, C, D, E, G, H) :- call_goal(Scope, call(F, A, B, C, D, E, G, H)).

% Callees

% Fails if the predicate is not defined, which it may be by the time that the goal runs.
callee(scope(Box, Variant, Module, Context, _), Goal, Callee) :-
    (   Box:'$callee'(Goal, Module, Context, Variant, Callee)
    ->  true
    ;   functor(Goal, Name, Arity),
        functor(Head, Name, Arity),
        with_mutex(Box, new_callee(Box, Variant, Module:Head, Context, Callee)),
        assertz(Box:'$callee'(Head, Module, Context, Variant, Callee))
    ).

new_callee(Box, Variant, Module:Head, Context, Callee) :-
    functor(Head, Name, Arity),
    (   memberchk(Variant, [asking, asking_of_past]),   % a goal sees the facts unqualified
        \+ current_predicate(_, Module:Head),
        Box:'$fact'(_, _, Definer:Name/Arity, _)
    ->  true
    ;   predicate_property(Module:Head, defined)
    ->  predicate_property(Module:Head, implementation_module(Definer))
    ;   Box:'$store'(Module:Head, _, _, _)
    ->  Definer = Module
    ),
    (   predicate_property(Definer:Head, meta_predicate(Declared))
    ->  Declared =.. [_|Modes]
    ;   findall(?, between(1, Arity, _), Modes)
    ),
    (   box_setting(Box, stub(Definer:Name/Arity, Replacement))
    ->  Callee = stub(Replacement)
    ;   opaque_module(Box, Definer:Head, Modes, Owner)
    ->  Callee = opaque(Owner:Name/Arity, Modes)
    ;   is_static_facts(Definer:Head)
    ->  Callee = static_facts(Definer)
    ;   (   predicate_property(Definer:Head, transparent),
            var(Declared)
        ->  Inherited = Context
        ;   Inherited = Definer
        ),
        declare_copy(scope(Box, Variant, Definer, Inherited, Definer:Name/Arity), Copy),
        Callee = copy(Definer:Name/Arity, Copy, Modes)
    ).

% They call nothing and never change, and there may be millions.
is_static_facts(Head) :-
    predicate_property(Head, number_of_rules(0)),
    \+ ( member(Property, [dynamic, tabled, transparent]), predicate_property(Head, Property) ).

opaque_module(_, Definer:Head, _, behavior_trees) :-
    is_core_predicate(Definer, Head).
opaque_module(_, Definer:Head, _, system) :-
    module_property(Definer, class(system)),
    \+ predicate_property(Definer:Head, dynamic).
opaque_module(Box, Definer:Head, Modes, Definer) :-
    functor(Head, Name, Arity),
    (   predicate_property(Definer:Head, foreign)
    ;   predicate_property(Definer:Head, wrapped(Wrappers)),
        member(Wrapper, Wrappers),
        \+ memberchk(Wrapper, [table, monotonic])
    ;   is_pure(Definer:Name/Arity),
        \+ ( member(Mode, [:, //]), memberchk(Mode, Modes) )
    ;   \+ \+ effect_model(Definer:Head, Box, _, _)
    ;   Definer:Name == prolog_debug:assertion
    ).

% Copies

% A copy begins as one clause, which replaces itself by the real ones. Its scope names it.
declare_copy(Scope, Name) :-
    Scope = scope(Box, Variant, Module, Context, Module:Original/Arity),
    format(atom(Name), "~w ~q in ~q", [Variant, Module:Original, Context]),
    functor(Copy, Name, Arity),
    (   Box:'$declared'(Name/Arity)     % a hook's snapshot/1 undoes this too, with the clauses
    ->  true
    ;   assertz(Box:'$declared'(Name/Arity)),
        assertz(Box:(Copy :- !, bt_verify_translate:link(Box, Copy), Copy), Reference),
        assertz(Box:'$unlinked'(Name/Arity, Scope, Reference))
    ).

% The first clause goes last, so that another thread never sees half a predicate.
link(Box, Copy) :-
    functor(Copy, Name, Arity),
    sig_atomic(with_mutex(Box, link_once(Box, Name/Arity))).

link_once(Box, Name/Arity) :-
    (   Box:'$unlinked'(Name/Arity, Scope, Reference)
    ->  Scope = scope(_, _, Module, _, Module:Original/Arity),
        functor(Head, Original, Arity),
        catch(findall(Clause, copied_clause(Scope, Module:Head, Name, Clause), Clauses),
              error(permission_error(access, private_procedure, _), _),
              refuse_hook(Box, protected(Module:Original/Arity))),
        forall(member(Clause, Clauses), assertz(Box:Clause)),
        (   predicate_property(Module:Head, det)
        ->  det(Box:Name/Arity)
        ;   true
        ),
        retractall(Box:'$unlinked'(Name/Arity, _, _)),
        erase(Reference)
    ;   true
    ).

% A tabled predicate, or one with single sided unification, keeps its clauses under a second name.
copied_clause(Scope0, Module:Head, Name, Clause) :-
    (   predicate_property(Module:Head, tabled)
    ->  set_variant_of_scope(plain, Scope0, Scope)
    ;   Scope = Scope0
    ),
    scope_box(Scope, Box),
    atom_concat('rules of ', Name, Inner),
    renamed(Head, Name, Copy),
    renamed(Head, Inner, Rules),
    (   predicate_property(Module:Head, tabled)
    ->  retractall(Box:Rules),
        copy_term(Head, Any),
        tabled_body(Box, Module:Head, Rules,
                    bt_verify_translate:closure(Scope, '$table_update'(Any)), Body),
        (   Clause = (Copy :- Body)
        ;   own_clause(Scope, Module:Any, Inner, Clause)
        )
    ;   predicate_property(Module:Head, ssu)
    ->  (   Clause = (Copy :- Rules)
        ;   own_clause(Scope, Module:Head, Inner, Clause)
        )
    ;   own_clause(Scope, Module:Head, Name, Clause)
    ).

own_clause(Scope, Module:Head, Name, Clause) :-
    Scope = scope(Box, _, _, _, Indicator),
    (   predicate_property(Module:Head, dynamic),
        Module \== behavior_trees
    ->  note(Box, read(Indicator))
    ;   true
    ),
    (   is_stored(Box, Module:Head, Indicator)
    ->  stored_clause(Box, Module:Head, Body, Stored, Store),
        renamed(Head, Name, Copy),
        reading_goal(Box, Store, Stored, Read),
        marked(Scope, Read, Found),
        Clause = ( Copy :- prolog_current_choice(Choice),
                           Found,
                           (   Body == true
                           ->  true
                           ;   bt_verify_translate:call_body(Scope, Choice, Body)
                           )
                 )
    ;   note(Box, compiled(Indicator)),
        call_nth(program_clause(Module:Head, Original), Nth),
        Original =.. [Neck, OwnHead, Body],
        renamed(OwnHead, Name, Copy),
        ( Nth =:= 1 -> body(Body, Scope, Safe) ; alternative(Body, Scope, Safe) ),
        Clause =.. [Neck, Copy, Safe]
    ).

% Rules that cannot change are translated once, like static ones.
is_stored(Box, Head, Indicator) :-
    (   Box:'$fact'(_, _, Indicator, _)
    ->  true
    ;   \+ predicate_property(Head, defined)
    ->  true
    ;   predicate_property(Head, dynamic),
        \+ ( predicate_property(Head, number_of_rules(Count)), Count > 0 )
    ).

call_body(Scope, Choice, Body) :-
    body(Body, Scope, Safe),
    cutting_to(Safe, Choice, Cutting),
    call(Cutting).

cutting_to(!, Choice, Goal) => Goal = prolog_cut_to(Choice).
cutting_to(Body, Choice, Goal), Body =.. [Name, A, B], memberchk(Name, [',', ;, ->, *->]) =>
    (   memberchk(Name, [->, *->])
    ->  CutA = A
    ;   cutting_to(A, Choice, CutA)
    ),
    cutting_to(B, Choice, CutB),
    Goal =.. [Name, CutA, CutB].
cutting_to(Body, _, Goal) => Goal = Body.

renamed(Head, Name, Renamed) :-
    Head =.. [_|Arguments],
    Renamed =.. [Name|Arguments].
