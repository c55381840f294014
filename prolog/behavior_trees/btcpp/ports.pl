:- module(bt_btcpp_ports,
          [ port_get/3,                 % +Ports, +Name, -Value
            port_get/4,                 % +Ports, +Name, +Type, -Value
            port_set/3,                 % +Ports, +Name, +Value
            entry/2,                    % +Key, -Value
            needed_entry/3,             % +Key, +Reader, -Value
            set_entry/2,                % +Key, +Value
            setting/4,                  % +Settings, +Name, +Type, -Value
            seconds/3,                  % +Unit, +Amount, -Seconds
            watch_key/2                 % +Key, -Unseen
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(error), [must_be/2, type_error/2]).
:- use_module(library(lists), [same_length/2]).
:- use_module('../../behavior_trees',
              [ action_state/1, blackboard_get/2, blackboard_set/2, first_tick/0,
                set_action_state/1, tick_time/1
              ]).
:- use_module(values, [convert/3, unset/1]).

/** <module> Ports while a tree runs, and the built-in actions that must read one
*/

:- dynamic watched/2.                   % Key, Unseen

%!  port_get(+Ports:list, +Name:atom, ?Value) is semidet.
%
%   Value is the text of the port Name, or the blackboard entry that it refers to. Fails if the
%   node has no such port, or the entry is unset. For use in a hook.

port_get(Ports, Name, Value) :-
    must_be(list, Ports),
    memberchk(Name=Given, Ports),
    (   Given = {Key}
    ->  entry(Key, Value)
    ;   Value = Given
    ).

%!  entry(+Key, ?Value) is semidet.
%!  set_entry(+Key, +Value) is det.
%
%   Read and write the blackboard as a port does: an entry may be unset, and a write is an update.

entry(Key, Value) :-
    blackboard_get(Key, Found),
    \+ ( unset(Unset), Found == Unset ),
    Value = Found.

set_entry(Key, Value) :-
    blackboard_set(Key, Value),
    tell_watchers(Key).

%!  needed_entry(+Key, +Reader, ?Value) is semidet.
%
%   As entry/2, but it is an error if the entry is unset. Reader is `script` or `port(Name)`.

needed_entry(Key, Reader, Value) :-
    (   entry(Key, Found)
    ->  Value = Found
    ;   ( Reader = port(Name) -> atom_concat('the port ', Name, Who) ; Who = 'a script' ),
        atom_concat(Who, ' reads it before anything has set it', Why),
        throw(error(existence_error(blackboard_value, Key), context(_, Why)))
    ).

%!  port_get(+Ports:list, +Name:atom, +Type:atom, ?Value) is semidet.
%
%   As port_get/3, and converts to Type: `integer`, `float`, `number`, `boolean` or `text`.
%
%   @error type_error(Type, Found) if the port holds something else.

port_get(Ports, Name, Type, Value) :-
    must_be(oneof([integer, float, number, boolean, text]), Type),
    port_get(Ports, Name, Found),
    converted(Type, Name, Found, Value).

converted(Type, Name, Found, Value) :-
    (   convert(Type, Found, Converted)
    ->  Value = Converted
    ;   format(atom(Where), 'in the port ~w', [Name]),
        throw(error(type_error(Type, Found), context(_, Where)))
    ).

%!  port_set(+Ports:list, +Name:atom, +Value) is det.
%
%   Writes the blackboard entry that the port Name refers to. An output that the node leaves out
%   or blank is not wanted, so nothing is written. For use in an action's hook.
%
%   @error type_error(blackboard_reference, Name=Text) if the port is a literal.

port_set(Ports, Name, Value) :-
    must_be(list, Ports),
    (   memberchk(Name=Given, Ports),
        Given \== ''
    ->  (   Given = {Key}
        ->  Error = error(type_error(_, _), _),
            catch(set_entry(Key, Value), Error, set_converted(Error, Key, Value))
        ;   type_error(blackboard_reference, Name=Given)
        )
    ;   true
    ).

% Scripts may have made the key a number, and a hook may pass on the text of one from another port.
set_converted(Error, Key, Value) :-
    Error = error(type_error(Type, _), _),
    (   memberchk(Type, [boolean, integer, float]),
        (   convert(Type, Value, Converted)
        ;   convert(boolean, Value, Truth),
            memberchk(Truth-Bit, [false-0, true-1]),
            convert(Type, Bit, Converted)
        )
    ->  set_entry(Key, Converted)
    ;   throw(Error)
    ).

%!  watch_key(+Key, -Unseen) is det.
%
%   Unseen names the array with a flag for each node that waits for Key to be written. From now
%   on port_set/3 raises those flags, in any agent that has them.

watch_key(Key, Unseen) :-
    atom_concat(Key, '::unseen', Unseen),
    (   watched(Key, _)
    ->  true
    ;   assertz(watched(Key, Unseen))
    ).

tell_watchers(Key) :-
    (   watched(Key, Unseen),
        catch(blackboard_get(Unseen, Flags), error(existence_error(_, _), _), fail)
    ->  same_length(Flags, Raised),
        maplist(=(true), Raised),
        blackboard_set(Unseen, Raised)
    ;   true
    ).

%!  setting(+Settings, +Name, +Type, ?Value) is semidet.
%
%   Value is that of a port of a built-in node. A literal was converted when it was loaded.

setting(Settings, Name, Type, Value) :-
    memberchk(Name=Given, Settings),
    (   Given = {Key}
    ->  needed_entry(Key, port(Name), Found),
        converted(Type, Name, Found, Value)
    ;   Value = Given
    ).

%!  seconds(+Unit, +Amount, -Seconds:float) is det.
%
%   Unit is `msec`, or `hz` for the period at that rate.

seconds(msec, Amount, Seconds) :-
    Seconds is Amount / 1000.0.
seconds(hz, Amount, Seconds) :-
    Seconds is 1.0 / Amount.

:- multifile behavior_trees:user_action/2.

behavior_trees:user_action(btcpp(Action), Status) :-
    action(Action, Status).

action(sleep(Ports), Status) :-
    tick_time(Now),
    (   first_tick
    ->  Ports = [Unit=_],
        memberchk(Unit-Type, [msec-nonneg, hz-positive]),
        setting(Ports, Unit, Type, Amount),
        seconds(Unit, Amount, Seconds),
        End is Now + Seconds,
        set_action_state(End)
    ;   action_state(End)
    ),
    (   Now >= End
    ->  Status = success
    ;   Status = running
    ).
% A list is used up, like a shared queue there. Text is split into a copy that the loop owns.
action(pop(Type, Ports), success) :-
    (   port_get(Ports, rest, Items)
    ->  From = rest
    ;   port_get(Ports, queue, Queue),
        (   is_list(Queue)
        ->  From-Items = queue-Queue
        ;   From = rest,
            converted(queue(Type), queue, Queue, Items)
        )
    ),
    Items = [Item|Rest],
    converted(Type, queue, Item, Value),
    port_set(Ports, From, Rest),
    port_set(Ports, value, Value).
