:- module(bt_measure_foreign,
          [ exact_measure/3, sampled_measure/5
          ]).
:- use_module('../core/library_api', [use_foreign_part/1]).

/** <module> The predicates of this library that are written in C++

Each is described where it is defined, in `cpp/swi/measure/`.
*/

:- use_foreign_part(bt_measure_foreign).
