:- module(bt_core_memory,
          [ allocated/1                 % +Bytes
          ]).

/** <module> Reclaim dropped trees and agents in time

A handle is an atom, and atom garbage collection starts after so many new atoms, however much C++
memory they hold. A few hundred dropped populations would fill the machine first.
*/

%!  allocated(+Bytes:evaluable) is det.
%
%   Notes that about Bytes now belong to a new handle.

allocated(Bytes) :-
    flag(bt_bytes_allocated, Before, Before + Bytes),
    (   Before > 64_000_000
    ->  flag(bt_bytes_allocated, _, Bytes),
        garbage_collect,
        garbage_collect_clauses,
        garbage_collect_atoms
    ;   true
    ).
