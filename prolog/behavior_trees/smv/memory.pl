:- module(bt_smv_memory,
          [ recall//5,                  % +Kind, +Visit, +Slot, -Memory, -Value
            keep//2,                    % +Memory, +Value
            keep_running//3,            % +Status, +Memory, +Value
            kept_while//2,              % :Goal, ?Running
            close_memories//0
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module(cells, [memory_cell//5, set_cell//3]).
:- use_module(circuit,
              [ declare//4, emit//2, field//2, local_stem//2, lookup//3, push//2, pushed_by//3,
                share//3, store//3
              ]).
:- use_module(terms, [simplified/2]).

/** <module> What nodes remember

Halting needs no steps of its own in the model. A node that is not running has no running
descendant, and a running one is ticked or halted in every tick. So what a halt would clear lasts
into the next tick exactly if the node and all its ancestors returned `running` in this one.
*/

:- meta_predicate kept_while(//, ?, ?, ?).

%!  recall(+Kind, +Visit, +Slot, -Memory, -Value)// is det.
%
%   Value is what a visit finds in one of its node's memories. Slot is
%   `slot(Suffix, Type, Initial)`, where Suffix names it. Kind is `none`, `partial`, `true`, or
%   `latch` for what outlasts even the node's finishing. A node that never runs needs only latches.

recall(Kind, Visit, slot(Suffix, Type, Initial), Memory, Value) -->
    { visit{node:Node, ticked:Ticked, halted:Halted} :< Visit,
      node{id:Id, statuses:Statuses} :< Node
    },
    (   { Kind == none ; Kind \== latch, \+ memberchk(running, Statuses) }
    ->  { Memory = none, Value = Initial }
    ;   { Kind == partial }
    ->  partial_memory(Id, Suffix, Type, Initial, Variable),
        local_stem(finds, Stem),
        share(Stem, cases([Halted-Initial], Variable), Value),
        { Memory = partial(Variable, Initial) }
    ;   memory_cell(node(Id, Suffix), Suffix, Type, Initial, Value),
        { Memory = cell(node(Id, Suffix), Ticked, Initial) }
    ).

partial_memory(Id, Suffix, Type, Initial, Variable) -->
    (   lookup(memories, Id-Suffix, Known)
    ->  { Variable = Known }
    ;   local_stem(Suffix, Stem),
        declare(control, Stem, Type, Variable),
        emit(initial, init(Variable, Initial)),
        store(memories, Id-Suffix, Variable)
    ).

%!  keep(+Memory, +Value)// is det.
%
%   The visit leaves Value in Memory. A partial memory keeps it only while its node runs.

keep(none, _) --> [].
keep(partial(Variable, Initial), Value) --> push(keeps, value(Variable-Initial, Value)).
keep(cell(Key, Ticked, _), Value) --> set_cell(Key, Ticked, Value).

%!  keep_running(+Status, +Memory, +Value)// is det.
%
%   As keep//2, but a Status other than `running` clears true memory as well.

keep_running(Status, Memory, Value) -->
    (   { Memory = cell(_, _, Initial) }
    ->  keep(Memory, cases([(Status = symbol(running))-Value], Initial))
    ;   keep(Memory, Value)
    ).

%!  kept_while(:Goal, ?Running)// is det.
%
%   What Goal leaves in partial memories is kept only if the raw term Running, which
%   Goal completes, is true.

kept_while(Goal, Running) -->
    pushed_by(keeps, Goal, Items),
    (   { Items == [] }
    ->  []
    ;   local_stem(runs_on, Stem),
        push(keeps, node(Stem, Running, Items))
    ).

%!  close_memories// is det.

close_memories -->
    field(keeps, Items),
    pushed_by(keeps, foldl(settle(true), Items), Writes),
    { keysort(Writes, Sorted),
      group_pairs_by_key(Sorted, Memories)
    },
    foldl(close_memory, Memories).

settle(Above, Item) -->
    (   { Item = node(Stem, Running, Items) }
    ->  share(Stem, and([Above, Running]), Kept),
        foldl(settle(Kept), Items)
    ;   { Item = value(Memory, Value) },
        push(keeps, Memory-(Above-Value))
    ).

close_memory((Variable-Initial)-Pairs) -->
    { simplified(cases(Pairs, Initial), Value) },
    emit(transition, next(Variable, Value)).
