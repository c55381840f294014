:- module(goal_hooks,
          [ events/1,                   % -Events
            note/1,                     % +Event
            set_time/1,                 % +Seconds
            test_clock/1,               % -Seconds
            error_text/2                % :Goal, -Text
          ]).
:- use_module('../../../prolog/behavior_trees', []).

/** <module> Leaves that are written in place

  | condition(if(Goal))      | Calls Goal |
  | action(do(Goal))         | Calls Goal, and succeeds if it does |
  | action(do(Goal, Status)) | Calls Goal, and gives Status |
  | action(say(Term, Status)) | Notes Term, and gives Status |

Goals run in module `user`, unless they are qualified. Every halt is noted as `halt(Action)`.
*/

:- meta_predicate error_text(0, -).

:- dynamic event/1, now/1.

behavior_trees:user_condition(if(Goal)) :-
    call(user:Goal).

behavior_trees:user_action(do(Goal), success) :-
    call(user:Goal).
behavior_trees:user_action(do(Goal, Status), Status) :-
    call(user:Goal).
behavior_trees:user_action(say(Term, Status), Status) :-
    note(Term).

behavior_trees:user_halt(say(Term, _)) :-
    note(halt(Term)).
behavior_trees:user_halt(do(_, _)) :-
    note(halt(do)).

%!  note(+Event) is det.
%!  events(-Events:list) is det.
%
%   Events are those noted since the last call.

note(Event) :-
    assertz(event(Event)).

events(Events) :-
    findall(Event, retract(event(Event)), Events).

%!  set_time(+Seconds) is det.
%!  test_clock(-Seconds) is semidet.

set_time(Seconds) :-
    retractall(now(_)),
    assertz(now(Seconds)).

test_clock(Seconds) :-
    now(Seconds).

%!  error_text(:Goal, -Text:string) is semidet.
%
%   Goal throws an error whose message is Text.

error_text(Goal, Text) :-
    catch(( Goal, !, fail ), Error, true),
    phrase(prolog:translate_message(Error), Lines),
    with_output_to(string(Text), print_message_lines(current_output, '', Lines)).
