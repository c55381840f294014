:- module(bt_core_nodes,
          [ node_parts/3,               % +Node, -Source, -Children
            source_node/3,              % +Source, +Children, -Node
            written_node/2,             % +ModelNode, -Written
            scope_paths/2,              % +ModelNodes, -Paths
            node_kind/3,                % +Source, +ChildCount, -Kind
            node_look/4,                % +Source, -Class, -Symbol, -Detail
            checked_parameter/2,        % +What, +Value
            hook_term/2                 % +Kind, -Term
          ]).
:- encoding(utf8).
:- use_module(limits, [within_limit/2]).
:- use_module(types, [must_be_int64/1]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module(library(error), [domain_error/2, instantiation_error/1, must_be/2]).

/** <module> The node language

Every kind of node is declared here: how it is written, what its parameters may be, and how it
looks. A node's *source* is the node as written, without its children. Its *kind* is the normal form
that `cpp/swi/tree/node_reader.cpp` reads.
*/

%!  bt_extension:abbreviation(+Leaf, -Update) is semidet.
%
%   Hook by which a library adds a leaf that stands for an update/1,2.

:- multifile bt_extension:abbreviation/2.

%!  node_parts(+Node, -Source, -Children) is semidet.
%
%   Fails if Node is no node. `named/2` and `insert/1` are not nodes: they label one.

node_parts(Node, Source, Children) :-
    (   parts(Node, Source0, Children0)
    ->  Source = Source0,
        Children = Children0
    ;   compound(Node),
        compound_name_arguments(Node, Alias, [Child]),
        alias(Alias, _, _)
    ->  Source = Alias,
        Children = [Child]
    ;   \+ \+ bt_extension:abbreviation(Node, _)
    ->  Source = Node,
        Children = []
    ).

%!  source_node(+Source, +Children:list, -Node) is det.
%
%   Puts together what node_parts/3 took apart.

source_node(Source, Children, Node) :-
    (   parts(Node0, Source, Children)
    ->  Node = Node0
    ;   alias(Source, _, _)
    ->  compound_name_arguments(Node, Source, Children)
    ;   Node = Source
    ).

parts(condition(C),             condition(C),        []).
parts(action(A),                action(A),           []).
parts(check(E),                 check(E),            []).
parts(environment_check(E),     environment_check(E), []).
parts(update(Ss),               update(Ss),          []).
parts(update(Ss, Status),       update(Ss, Status),  []).
parts(wait(T),                  wait(T),             []).
parts(sequence(Cs),             sequence,            Cs).
parts(sequence(M, Cs),          sequence(M),         Cs).
parts(selector(Cs),             selector,            Cs).
parts(selector(M, Cs),          selector(M),         Cs).
parts(preemptive_selector(Cs),  preemptive_selector, Cs).
parts(random_selector(Cs),      random_selector,     Cs).
parts(random_selector(Ws, Cs),  random_selector(Ws), Cs).
parts(utility_selector(Ks, Cs), utility_selector(Ks), Cs).
parts(preemptive_utility_selector(Ks, Cs), preemptive_utility_selector(Ks), Cs).
parts(parallel(P, Cs),          parallel(P),         Cs).
parts(parallel(P, M, Cs),       parallel(P, M),      Cs).
parts(if_then_else(C, T, E),    if_then_else,        [C, T, E]).
parts(custom(Node, Cs),         custom(Node),        Cs).
parts(inverter(C),              inverter,            [C]).
parts(x_is_y(X, Y, C),          x_is_y(X, Y),        [C]).
parts(repeat(N, C),             repeat(N),           [C]).
parts(repeat(N, Pace, C),       repeat(N, Pace),     [C]).
parts(retry(N, C),              retry(N),            [C]).
parts(retry(N, Pace, C),        retry(N, Pace),      [C]).
parts(one_shot(Mode, C),        one_shot(Mode),      [C]).
parts(timeout(T, C),            timeout(T),          [C]).
parts(delay(T, C),              delay(T),            [C]).
parts(cooldown(T, C),           cooldown(T),         [C]).
parts(with(Q, C),               with(Q),             [C]).
parts(for_some(Q, C),           for_some(Q),         [C]).
parts(for_each(Q, C),           for_each(Q),         [C]).
parts(call_tree(Plan),          call_tree(Plan),     []).
parts(on_halt(CleanUp, C),      on_halt,             [CleanUp, C]).
parts(scope(Name, C),           scope(Name),         [C]).

alias(success_is_failure, success, failure).
alias(success_is_running, success, running).
alias(failure_is_success, failure, success).
alias(failure_is_running, failure, running).
alias(running_is_success, running, success).
alias(running_is_failure, running, failure).

%!  node_kind(+Source, +ChildCount:integer, -Kind) is det.
%
%   Checks the parameters. A native leaf is left as native(Leaf) until the variables are known, and
%   a kind with an expression for a parameter as untyped(Kind), with parameter(What, Written) there.

node_kind(Source, Count, Kind) :-
    (   kind(Source, Count, Kind0)
    ->  (   has_expression(Kind0)
        ->  Kind = untyped(Kind0)
        ;   Kind = Kind0
        )
    ;   alias(Source, X, Y)
    ->  node_kind(x_is_y(X, Y), Count, Kind)
    ;   once(bt_extension:abbreviation(Source, Update)),
        Kind = native(Update)
    ).

has_expression(Kind) :-
    compound(Kind),
    \+ hook_term(Kind, _),
    arg(1, Kind, Argument),
    (   Argument = parameter(_, _)
    ;   is_list(Argument),
        memberchk(parameter(_, _), Argument)
    ),
    !.

kind(condition(C), _, condition(C)).
kind(action(A), _, action(A)).
kind(check(E), _, native(check(E))).
kind(environment_check(E), _, native(environment_check(E))).
kind(update(Ss), _, native(update(Ss))).
kind(update(Ss, Status), _, native(update(Ss, Status))).
kind(wait(T), _, wait(P)) :- parameter(duration, T, P).
kind(sequence, _, sequence(none)).
kind(sequence(M), _, sequence(Memory)) :- memory(M, Memory).
kind(selector, _, selector(none)).
kind(selector(M), _, selector(Memory)) :- memory(M, Memory).
kind(preemptive_selector, _, preemptive_selector).
kind(random_selector, N, random_selector(Ws)) :- length(Ws, N), maplist(=(1), Ws).
kind(random_selector(Ws), N, random_selector(Ps)) :- parameters(weight, Ws, N, Ps).
kind(utility_selector(Ks), N, Kind) :- ranked(Ks, N, utility_selector, score_selector, Kind).
kind(preemptive_utility_selector(Ks), N, Kind) :-
    ranked(Ks, N, preemptive_utility_selector, preemptive_score_selector, Kind).
kind(parallel(P), N, parallel(S, F, none)) :- quorum(P, N, S, F).
kind(parallel(P, M), N, parallel(S, F, Memory)) :- quorum(P, N, S, F), memory(M, Memory).
kind(if_then_else, _, if_then_else).
kind(custom(Node), _, custom(Node)) :- must_be(callable, Node).
kind(inverter, _, remap(failure, success, running)).
kind(x_is_y(X, Y), _, Remap) :- remap(X, Y, Remap).
kind(repeat(N), _, repeat(R, Pace)) :- rounds(N, R, Pace).
kind(repeat(N, P), _, repeat(R, P)) :- rounds(N, R, _), one_of(pace, [per_tick], P).
kind(retry(N), _, retry(R, Pace)) :- rounds(N, R, Pace).
kind(retry(N, P), _, retry(R, P)) :- rounds(N, R, _), one_of(pace, [per_tick], P).
kind(one_shot(Mode), _, one_shot(Mode)) :-
    one_of(one_shot_mode, [success_only, failure_only, success_failure], Mode).
kind(timeout(T), _, timeout(P)) :- parameter(duration, T, P).
kind(delay(T), _, delay(P)) :- parameter(duration, T, P).
kind(cooldown(T), _, cooldown(P)) :- parameter(duration, T, P).
kind(with(C), _, with(C)).
kind(for_some(C), _, for_some(C)).
kind(for_each(C), _, for_each(C)).
kind(call_tree(Plan), _, call_tree(Plan)).
kind(on_halt, _, on_halt).
kind(scope(Name), _, remap(success, failure, running)) :-
    must_be(ground, Name),
    (   ( Name = _:_ ; compound(Name), current_arithmetic_function(Name) )
    ->  domain_error(scope_name, Name)
    ;   true
    ).

ranked(Keys, Count, ByHook, ByExpression, Kind) :-
    (   subsumes_term(scores(_), Keys)
    ->  Keys = scores(Expressions),
        parameters(score, Expressions, Count, Scores),
        Kind =.. [ByExpression, Scores]
    ;   one_each(Keys, Count),
        Kind =.. [ByHook, Keys]
    ).

one_of(Domain, Atoms, Value) :-
    must_be(nonvar, Value),
    (   memberchk(Value, Atoms)
    ->  true
    ;   throw(error(domain_error(Domain, Value), details([one_of(Atoms)])))
    ).

memory(Written, Memory) :-
    one_of(memory, [with_partial_memory, with_true_memory], Written),
    memberchk(Written-Memory, [with_partial_memory-partial, with_true_memory-true]).

quorum(Policy, _, _, _) :-
    \+ ground(Policy),
    instantiation_error(Policy).
quorum(success_on_all, N, N, 1).
quorum(success_on_one, N, 1, N).
quorum(quorum(S, F), N, S, F) :-
    must_be(integer, S),
    must_be(integer, F),
    (   between(1, N, S),
        between(1, N, F)
    ->  true
    ;   throw(error(domain_error(quorum, quorum(S, F)), details([quorum_range(N)])))
    ).
quorum(Policy, _, _, _) :-
    one_of(parallel_policy, [success_on_all, success_on_one, quorum('S', 'F')], Policy).

remap(X, Y, Remap) :-
    maplist(one_of(status, [success, failure, running]), [X, Y]),
    memberchk(X-Remap, [ success-remap(Y, failure, running),
                         failure-remap(success, Y, running),
                         running-remap(success, failure, Y)
                       ]).

rounds(Written, Rounds, Pace) :-
    (   Written == inf
    ->  Rounds = inf,
        Pace = per_tick
    ;   parameter(rounds, Written, Rounds),
        Pace = at_once
    ).

parameters(What, Written, Count, Parameters) :-
    one_each(Written, Count),
    maplist(parameter(What), Written, Parameters).

parameter(What, Written, Parameter) :-
    (   ( number(Written) ; string(Written) ; Written == [] ),
        What \== score
    ->  checked_parameter(What, Written),
        Parameter = Written
    ;   Parameter = parameter(What, Written)
    ).

%!  checked_parameter(+What:atom, +Value) is det.
%
%   Raises an error unless Value will do as a `duration`, `rounds`, a `weight` or a `score`.

checked_parameter(duration, Seconds) :-
    not_negative(Seconds),
    within_limit(seconds, Seconds).
checked_parameter(rounds, Count) :-
    must_be(integer, Count),
    not_negative(Count),
    must_be_int64(Count).
checked_parameter(weight, Weight) :-
    not_negative(Weight),
    (   Weight < 1.0e300
    ->  true
    ;   domain_error(finite_weight, Weight)
    ).
checked_parameter(score, Score) :-
    must_be(number, Score).

not_negative(Number) :-
    must_be(number, Number),
    (   Number >= 0
    ->  true
    ;   domain_error(not_less_than_zero, Number)
    ).

one_each(List, Count) :-
    must_be(list, List),
    (   length(List, Count)
    ->  true
    ;   domain_error(one_for_each_child, List)
    ).

%!  written_node(+ModelNode, -Written) is det.
%
%   Written is what the user wrote of a model's node: where it stands, and its source.

written_node(node(_, Parent, _, _, Source), Parent-Source).

%!  scope_paths(+ModelNodes:list, -Paths:assoc) is det.
%
%   Paths has the id of each `scope/2` and of each node below one. The value is the names of the
%   scopes that begin at or above that node, innermost first.

scope_paths(Nodes, Paths) :-
    empty_assoc(None),
    foldl(add_scope_path, Nodes, None, Paths).

add_scope_path(node(Id, Parent, _, _, Source), Paths0, Paths) :-
    (   get_assoc(Parent, Paths0, Outer)
    ->  true
    ;   Outer = []
    ),
    (   Source = scope(Name)
    ->  put_assoc(Id, Paths0, [Name|Outer], Paths)
    ;   Outer == []
    ->  Paths = Paths0
    ;   put_assoc(Id, Paths0, Outer, Paths)
    ).

%!  hook_term(+Kind, -Term) is semidet.
%
%   Term is what a node of this kind hands to its hook, or takes as its plan.

hook_term(condition(C), C).
hook_term(action(A), A).
hook_term(utility_selector(Keys), Keys).
hook_term(preemptive_utility_selector(Keys), Keys).
hook_term(custom(Node), Node).
hook_term(with(C), C).
hook_term(for_some(C), C).
hook_term(for_each(C), C).
hook_term(call_tree(Plan), Plan).

%!  node_look(+Source, -Class:atom, -Symbol:string, -Detail:string) is det.
%
%   Class is `composite`, `decorator`, `condition` or `action`. Symbol is a picture's main text for
%   the node, and Detail its small print, which may be empty.

node_look(Source, Class, Symbol, Detail) :-
    copy_term_nat(Source, Copy),
    numbervars(Copy, 0, _),
    (   look(Copy, Class0, Main, Small)
    ->  Class = Class0
    ;   alias(Copy, _, _)
    ->  Class = decorator, Main = term(Copy), Small = []
    ;   Class = action, Main = term(Copy), Small = []
    ),
    text(Main, Symbol),
    text(Small, Detail).

look(condition(C),         condition, term(C), []).
look(action(A),            action,    term(A), []).
look(check(E),             condition, term(E), []).
look(environment_check(E), condition, term(E), "environment").
look(update(Ss),           action,    Text, []) :- statements_text(Ss, Text).
look(update(Ss, Status),   action,    Text, term(Status)) :- statements_text(Ss, Text).
look(sequence,             composite, "→", []).
look(sequence(M),          composite, "→", memory(M)).
look(selector,             composite, "?", []).
look(selector(M),          composite, "?", memory(M)).
look(preemptive_selector,  composite, "?", "preemptive").
look(random_selector,      composite, "?", "random").
look(random_selector(Ws),  composite, "?", ["random", term(Ws)]).
look(utility_selector(Ks), composite, "?", ["utility", term(Ks)]).
look(preemptive_utility_selector(Ks), composite, "?", ["preemptive utility", term(Ks)]).
look(parallel(P),          composite, "⇉", term(P)).
look(parallel(P, M),       composite, "⇉", [term(P), memory(M)]).
look(if_then_else,         composite, "if", "then, else").
look(custom(Node),         composite, term(Node), []).
look(inverter,             decorator, "¬", []).
look(x_is_y(X, Y),         decorator, term(Alias), []) :-
    atomic_list_concat([X, is, Y], '_', Alias).
look(repeat(N),            decorator, term(repeat(N)), []).
look(repeat(N, _),         decorator, term(repeat(N)), "per tick").
look(retry(N),             decorator, term(retry(N)), []).
look(retry(N, _),          decorator, term(retry(N)), "per tick").
look(one_shot(Mode),       decorator, "one_shot", term(Mode)).
look(timeout(T),           decorator, term(timeout(T)), []).
look(delay(T),             decorator, term(delay(T)), []).
look(cooldown(T),          decorator, term(cooldown(T)), []).
look(with(C),              decorator, term(with(C)), []).
look(for_some(C),          decorator, term(for_some(C)), []).
look(for_each(C),          decorator, term(for_each(C)), []).
look(call_tree(Plan),      decorator, term(call_tree(Plan)), []).
look(on_halt,              composite, "on_halt", "clean-up, child").
look(scope(Name),          decorator, term(scope(Name)), []).

statements_text([], "update").
statements_text([Statement], term(Statement)).
statements_text([First, Second|Rest], [term(First), Text]) :-
    statements_text([Second|Rest], Text).

text(Part, Text) :-
    with_output_to(string(Text), write_part(Part)).

write_part(term(Term)) =>
    write_term(Term, [quoted(true), numbervars(true), spacing(next_argument)]).
write_part(memory(with_partial_memory)) => write("partial memory").
write_part(memory(with_true_memory)) => write("true memory").
write_part([First, Second]) => write_part(First), write(", "), write_part(Second).
write_part([]) => true.
write_part(String) => write(String).
