:- module(bt_monitor_foreign,
          [ monitor_tables/2, make_watch/3, attach_watches/4, detach_watches/1,
            watched_verdicts/2, make_replay/3, replay_tick/6, answer_function/2
          ]).
:- use_module('../core/library_api', [use_foreign_part/1]).

/** <module> The predicates of this library that are written in C++

Each is described where it is defined, in `cpp/swi/monitor/`.
*/

:- use_foreign_part(bt_monitor_foreign).
