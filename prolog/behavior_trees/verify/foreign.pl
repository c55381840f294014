:- module(bt_verify_foreign,
          [ search/2, draw/2, charge_search/1, calling_node/1, calling_plan/2, replay_start/2,
            tick_as_decided/6
          ]).
:- use_module('../core/library_api', [use_foreign_part/1]).

/** <module> The predicates of this library that are written in C++

Each is described where it is defined, in `cpp/swi/verify/`.
*/

:- use_foreign_part(bt_verify_foreign).
