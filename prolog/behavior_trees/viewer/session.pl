:- module(bt_viewer_session,
          [ open_session/3,             % +Agent, +Options, -Session
            start_recording/1,          % +Session
            follow_agent/1,             % +Session
            announce_end/2,             % +Session, +State
            is_ending/1,                % +Session
            await_pages/1,              % +Session
            close_session/1,            % +Session
            session_command/2,          % +Session, +Command
            first_recording/2,          % +Session, -Recording
            session_news/4,             % +Session, +Page, +Place, -News
            random_name/1               % -Name
          ]).
:- use_module(library(crypto), [crypto_n_random_bytes/2, hex_bytes/2]).
:- use_module(library(lists), [append/3, last/2, member/2, nextto/3]).
:- use_module('../../behavior_trees', [current_tree/2]).
:- use_module('../draw/text', [with_variable_names/2]).
:- use_module('../trace/shape', [tree_shape/2]).
:- use_module('../trace/buffer',
              [ buffer_afterwards/3, buffer_state/3, buffer_ticks/3, close_buffer/1,
                control_buffer/2, discard_buffer/1, new_buffer/2, record_agent/3
              ]).

/** <module> What a live viewer has recorded, and how far each page has read

A _session_ lasts from start_viewer/2 to stop_viewer/1. It has one _recording_ for each tree that
its agent has had meanwhile: recording(Name, Shape, Buffer).

With each request a page says where it is, as place(RecordingName, TickNumber, Since, State).
Since counts the events that have come after that tick, such as those of halt_agent/1. State is

  - `live` or `paused`;
  - `replaced`, when a default agent has gone and the next has not yet been used;
  - `ended`, when any other agent was freed;
  - `stopped` after stop_viewer/1, and `exited` when Prolog halts.
*/

:- dynamic
    session/3,                          % Session, Agent, TraceOptions
    recording/2,                        % Session, Recording; the oldest first
    final_state/2,                      % Session, State
    page/4.                             % Session, Page, Place, TimeOfRequest
:- volatile session/3, recording/2, final_state/2, page/4.

recordings_kept(5).
seconds_until_a_page_is_gone(5).        % an open page asks at least once a second
seconds_until_an_empty_reply(1).
seconds_to_wait_for_pages(2).

%!  open_session(+Agent, +TraceOptions:list, -Session) is det.
%!  close_session(+Session) is det.

open_session(Agent, Options, Session) :-
    random_name(Session),
    assertz(session(Session, Agent, Options)).

close_session(Session) :-
    with_mutex(bt_viewer, retractall(session(Session, _, _))),
    forget_recordings(Session, _),
    retractall(final_state(Session, _)),
    retractall(page(Session, _, _, _)).

%!  random_name(-Name:atom) is det.
%
%   Prolog's own generator may have been seeded, and drawing from it would change the agent's run.

random_name(Name) :-
    crypto_n_random_bytes(16, Bytes),
    hex_bytes(Name, Bytes).

%!  start_recording(+Session) is det.
%!  follow_agent(+Session) is det.
%
%   Start a recording of the session's agent. follow_agent/1 does so only if the last has ended
%   and the agent still exists.

start_recording(Session) :-
    forall(session(Session, Agent, Options),
           setup_call_cleanup(new_buffer(Options, Buffer),
                              record_into(Session, Agent, Buffer),
                              discard_unless_kept(Buffer))).

record_into(Session, Agent, Buffer) :-
    tree_shape(Agent, Unnamed),
    with_variable_names(Unnamed, Shape),
    random_name(Name),
    record_agent(Agent, Buffer, none),
    sig_atomic(with_mutex(bt_viewer, add_recording(Session, recording(Name, Shape, Buffer)))).

discard_unless_kept(Buffer) :-
    ( recording(_, recording(_, _, Buffer)) -> true ; discard_buffer(Buffer) ).

follow_agent(Session) :-
    (   latest_recording(Session, recording(_, _, Buffer)),
        buffer_state(Buffer, _, ended)
    ->  catch(start_recording(Session), error(existence_error(_, _), _), true)
    ;   true
    ).

% The session may have been closed meanwhile, or another thread may have added a recording too.
add_recording(Session, Recording) :-
    (   session(Session, _, _)
    ->  recordings(Session, Earlier),
        assertz(recording(Session, Recording)),
        forall(member(recording(_, _, Buffer), Earlier), close_buffer(Buffer)),
        (   recordings_kept(Count),
            length(Earlier, Count),
            Earlier = [recording(Oldest, _, _)|_]
        ->  forget_recordings(Session, Oldest)
        ;   true
        )
    ;   true
    ).

forget_recordings(Session, Name) :-
    forall(retract(recording(Session, recording(Name, _, Buffer))), discard_buffer(Buffer)).

%!  first_recording(+Session, -Recording) is semidet.

first_recording(Session, Recording) :-
    once(recording(Session, Recording)).

latest_recording(Session, Recording) :-
    recordings(Session, Recordings),
    last(Recordings, Recording).

recordings(Session, Recordings) :-
    findall(Recording, recording(Session, Recording), Recordings).

%!  session_command(+Session, +Command) is semidet.
%
%   Command is `pause`, `step` or `resume`, from a page; `await_page`, a pause that lasts until a
%   page has come and gone; or `keep_pause`, which says that a page is still there.

session_command(Session, Command) :-
    latest_recording(Session, recording(_, _, Buffer)),
    seconds_until_a_page_is_gone(Lease),
    memberchk(Command-Controls,
              [ pause-[pause(Lease)], step-[pause(Lease), step], resume-[resume],
                await_page-[pause(1.0e9)], keep_pause-[renew(Lease)]
              ]),
    forall(member(Control, Controls), control_buffer(Buffer, Control)).

%!  session_news(+Session, +Page:atom, +Place, -News) is semidet.
%
%   Waits a second at most for something that a page at Place does not know. News is
%   news(Recording, Ticks, Revised, NextPlace). Revised is `[]`, or has the latest tick once more,
%   with the events that have come after it.

session_news(Session, Page, Place, news(Recording, Ticks, Revised, Next)) :-
    note_page(Session, Page, Place),
    session_command(Session, keep_pause),
    seconds_until_an_empty_reply(Seconds),
    sleep(0.02),                        % lets ticks gather, so that there are few replies
    wait_until(\+ present_place(Session, Place), Seconds),
    present_place(Session, place(_, _, _, State)),
    next_to_read(Session, Place, Recording, After),
    Recording = recording(Name, _, Buffer),
    buffer_ticks(Buffer, After, Ticks),
    ( last(Ticks, tick(Last, _, _)) -> true ; Last = After ),
    ( buffer_afterwards(Buffer, Last, Later) -> true ; Later = [] ),
    length(Later, Since),
    Next = place(Name, Last, Since, State),
    (   Since > 0,
        Place \= place(Name, Last, Since, _),
        succ(Before, Last),
        buffer_ticks(Buffer, Before, [tick(Last, Status, Events)|_])
    ->  append(Events, [afterwards(Later)], All),
        Revised = [tick(Last, Status, All)]
    ;   Revised = []
    ).

note_page(Session, Page, Place) :-
    get_time(Now),
    forall(( page(Session, Other, _, Time), \+ is_recent(Time) ),
           retractall(page(Session, Other, _, Time))),
    transaction(( retractall(page(Session, Page, _, _)),
                  assertz(page(Session, Page, Place, Now))
                )).

is_recent(Time) :-
    get_time(Now),
    seconds_until_a_page_is_gone(Seconds),
    Now - Time < Seconds.

present_place(Session, place(Name, Count, Since, State)) :-
    latest_recording(Session, recording(Name, _, Buffer)),
    buffer_state(Buffer, _, Recorded),
    progress(Buffer, Count, Since),
    (   final_state(Session, Final)
    ->  State = Final
    ;   Recorded == ended,
        session(Session, Agent, _),
        callable(Agent),
        current_tree(Agent, _)
    ->  State = replaced
    ;   State = Recorded
    ).

progress(Buffer, Count, Since) :-
    buffer_afterwards(Buffer, Count, Later),
    length(Later, Since).

% A page reads each recording to its end before it goes on to the next.
next_to_read(Session, place(Name, Seen, Since, _), Recording, After) :-
    recordings(Session, Recordings),
    Own = recording(Name, _, Buffer),
    (   nextto(Own, Next, Recordings),
        progress(Buffer, Seen, Since)
    ->  Recording-After = Next-0
    ;   memberchk(Own, Recordings)
    ->  Recording-After = Own-Seen
    ;   Recordings = [Recording|_],
        After = 0
    ).

%!  announce_end(+Session, +State) is det.
%!  is_ending(+Session) is semidet.
%
%   From now on pages are told State, which is `stopped` or `exited`.

announce_end(Session, State) :-
    asserta(final_state(Session, State)).

is_ending(Session) :-
    once(final_state(Session, _)).

%!  await_pages(+Session) is det.
%
%   If the end has been announced, waits two seconds at most until each open page has everything.

await_pages(Session) :-
    (   is_ending(Session)
    ->  seconds_to_wait_for_pages(Seconds),
        wait_until(\+ page_is_behind(Session), Seconds)
    ;   true
    ).

page_is_behind(Session) :-
    page(Session, _, Place, Time),
    is_recent(Time),
    \+ present_place(Session, Place).

:- meta_predicate wait_until(0, +).

wait_until(Goal, Seconds) :-
    Naps is Seconds * 25,
    ignore(( Goal ; between(1, Naps, _), sleep(0.04), Goal )).
