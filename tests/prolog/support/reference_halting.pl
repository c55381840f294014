:- module(reference_halting,
          [ running/1, memory/3, stopping/1, mark_running/1, remember/3, recall/4,
            halt/2, halt_child/3, halt_all_but/3, start_afresh/3, sweep/3, forget_below/1,
            waits/1, is_waiting/1, wait_if_stopping/2, is_stopping/1,
            tick_clean_ups/2, halt_clean_ups/2
          ]).
:- use_module(library(apply), [foldl/4, maplist/2]).
:- use_module(library(lists), [member/2]).

/** <module> What the reference interpreter remembers, and how it halts

A node is `node(Id, Kind, Children, Variables)`. The child of a call_tree is its latest plan.
*/

:- dynamic
    running/1,                          % Id
    stopping/1,                         % Id: an on_halt with a clean-up, or a node that waits
    memory/3.                           % Id, Lifetime, Value

% Halting and ticking call each other. The interpreter supplies this half.
:- multifile tick_apart/3.              % +World, +Node, -Status

mark_running(Id) :-
    retractall(running(Id)),
    assertz(running(Id)).

remember(_, never, _) :-
    !.
remember(Id, Lifetime, Value) :-
    retractall(memory(Id, Lifetime, _)),
    assertz(memory(Id, Lifetime, Value)).

recall(Id, Lifetime, Default, Value) :-
    (   memory(Id, Lifetime, Stored)
    ->  Value = Stored
    ;   Value = Default
    ).

children(node(Id, Kind, Written, _), Children) :-
    (   Kind = call_tree(_)
    ->  findall(Root, memory(Id, until_reset, plan(_, Root)), Children)
    ;   Children = Written
    ).

% Children before their parents, from left to right.
below(Node, Descendant) :-
    (   children(Node, Children),
        member(Child, Children),
        below(Child, Descendant)
    ;   Descendant = Node
    ).

halt_all_but(World, Kept, Node) :-
    (   Node = node(_, on_halt, [_CleanUp|Children], _)
    ->  true
    ;   children(Node, Children)
    ),
    forall(( member(Child, Children),
             arg(1, Child, Id),
             \+ memberchk(node(Id, _, _, _), Kept)
           ),
           halt_child(World, Node, Child)).

halt_child(World, Parent, Child) :-
    (   is_running(Child)
    ->  halt(World, Child),
        ignore(wait_if_stopping(Parent, Child))
    ;   true
    ).

is_running(node(Id, _, _, _)) :-
    running(Id).

halt(World, Node) :-
    (   \+ is_running(Node)
    ->  true
    ;   Node = node(Id, on_halt, [_, Child], _),
        is_running(Child)
    ->  mark_stopping(Id),
        halt_all_but(World, [], Node),
        cut_short(World, Node),
        tick_clean_up(World, Node)
    ;   halt_all_but(World, [], Node),
        cut_short(World, Node)
    ).

cut_short(World, node(Id, Kind, _, _)) :-
    retract(running(Id)),
    recall(Id, until_halted, [], Value),
    retractall(memory(Id, until_halted, _)),
    tell_halted(Kind, Id, Value, World).

tell_halted(action(_), _, Action, World) :-
    !,
    ignore(call(World, halt(Action))).
tell_halted(custom(Node), Id, _, World) :-
    !,
    recall(Id, until_reset, [], State0),
    remember(Id, until_reset, []),
    (   call(World, step(Node, halt, State0, State, _))
    ->  remember(Id, until_reset, State)
    ;   true
    ).
tell_halted(_, _, _, _).

% After an exception. Ran is `true` if anything outside a clean-up was running.
sweep(World, Node, Ran) :-
    Node = node(Id, Kind, _, _),
    children(Node, Children),
    (   Kind == on_halt
    ->  Children = [CleanUp, Child],
        sweep(World, CleanUp, _),
        sweep(World, Child, Below),
        (   Below == true
        ->  mark_stopping(Id)
        ;   true
        )
    ;   foldl(sweep_child(World, Node), Children, false, Below)
    ),
    (   running(Id)
    ->  Ran = true,
        catch(cut_short(World, Node), _, true)
    ;   Ran = Below
    ),
    retractall(memory(Id, until_halted, _)).

sweep_child(World, Parent, Child, Ran0, Ran) :-
    sweep(World, Child, Own),
    ignore(wait_if_stopping(Parent, Child)),
    (   Own == true
    ->  Ran = true
    ;   Ran = Ran0
    ).

start_afresh(World, Parent, Child) :-
    halt_child(World, Parent, Child),
    forget_true_memory(Child).

forget_true_memory(Node) :-
    Node = node(Id, Kind, _, _),
    retractall(memory(Id, until_finished, _)),
    children(Node, Children),
    (   Kind == on_halt,
        stopping(Id)
    ->  Children = [_CleanUp|Others]
    ;   Others = Children
    ),
    maplist(forget_true_memory, Others).

forget_below(Root) :-
    findall(Id, below(Root, node(Id, _, _, _)), Ids),
    forall(member(Id, Ids), ( retractall(memory(Id, _, _)), retractall(stopping(Id)) )).

mark_stopping(Id) :-
    retractall(stopping(Id)),
    assertz(stopping(Id)).

waits(preemptive_selector).
waits(ranked(_, preemptive)).
waits(with(_)).

is_stopping(Top) :-
    below(Top, node(Id, on_halt, _, _)),
    stopping(Id),
    !.

wait_if_stopping(node(Id, Kind, _, _), Child) :-
    waits(Kind),
    is_stopping(Child),
    mark_stopping(Id).

is_waiting(Node) :-
    Node = node(Id, Kind, _, _),
    waits(Kind),
    stopping(Id),
    (   is_stopping(Node)
    ->  true
    ;   retract(stopping(Id)),
        fail
    ).

tick_clean_ups(World, Tree) :-
    forall(( below(Tree, Node), Node = node(Id, on_halt, _, _), stopping(Id) ),
           tick_clean_up(World, Node)).

% The clean-up was copied, with its bindings, when the child last ran.
tick_clean_up(World, node(Id, _, _, _)) :-
    memory(Id, until_reset, CleanUp),
    tick_apart(World, CleanUp, Status),
    (   Status == running
    ->  true
    ;   retract(stopping(Id))
    ).

halt_clean_ups(World, Tree) :-
    (   below(Tree, node(Id, on_halt, [CleanUp, _], _)),
        stopping(Id)
    ->  halt(World, CleanUp),
        retract(stopping(Id)),
        halt_clean_ups(World, Tree)
    ;   true
    ).
