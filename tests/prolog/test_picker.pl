:- module(test_picker, []).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(filesex),
              [ copy_directory/2, delete_directory_and_contents/1,
                directory_file_path/3, link_file/3, make_directory_path/1, set_time_file/3
              ]).
:- use_module(library(lists), [append/2, member/2]).
:- use_module(library(plunit)).
:- use_module(library(process), [process_create/3, process_kill/2, process_wait/2]).
:- use_module(library(readutil), [read_file_to_string/3, read_line_to_string/2]).

/** <module> examples/picker.pl, edited and killed while it runs, as its simulator sees it */

path(Directory, Relative, Path) :-
    directory_file_path(Directory, Relative, Path).

copy_example(Scratch) :-
    module_property(test_picker, file(Here)),
    absolute_file_name('../..', Checkout, [relative_to(Here), file_type(directory)]),
    make_directory_path(Scratch),
    path(Checkout, examples, Examples),
    path(Scratch, examples, Copy),
    copy_directory(Examples, Copy),
    forall(member(Folder, [prolog, lib]),
           ( path(Checkout, Folder, Target),
             path(Scratch, Folder, Link),
             link_file(Target, Link, symbolic)
           )).

speed_up(Scratch) :-
    path(Scratch, 'examples/picker/tree.pl', Tree),
    path(Scratch, 'edited.pl', Edited),
    read_file_to_string(Tree, Old, []),
    atomic_list_concat(Parts, slowly, Old),
    atomic_list_concat(Parts, quickly, New),
    setup_call_cleanup(open(Edited, write, Out), write(Out, New), close(Out)),
    get_time(Now),
    Later is Now + 10,
    set_time_file(Edited, _, [modified(Later)]),
    rename_file(Edited, Tree).

% Events are the simulator's, up to the one that unifies with Last, or to its end.
events_until(Log, Last, Events) :-
    read_line_to_string(Log, Line),
    (   Line == end_of_file
    ->  Events = []
    ;   catch(term_string(Event, Line), error(syntax_error(_), _), Event = printed(Line)),
        (   Event = Last
        ->  Events = [Event]
        ;   Events = [Event|More],
            events_until(Log, Last, More)
        )
    ).

edited_and_killed(Scratch, Events, Status) :-
    current_prolog_flag(executable, Swipl),
    path(Scratch, 'examples/picker.pl', Robot),
    process_create(Swipl, ['-f', none, Robot, 3000],
                   [stdin(null), stdout(null), stderr(pipe(Log)), process(Process)]),
    events_until(Log, started(base, drive(_, slowly)), First),
    speed_up(Scratch),
    events_until(Log, started(base, drive(_, quickly)), Second),
    process_kill(Process, term),
    events_until(Log, never, Third),
    close(Log),
    process_wait(Process, Status),
    append([First, Second, Third], Events).

% There is one goal at a time, and it ends once. Any other event is a fault.
follow(started(Device, Task), idle, Device-Task) :- !.
follow(finished(Device, Task), Device-Task, idle) :- !.
follow(cancelled(Device, Task), Device-Task, idle) :- !.
follow(Event, State, fault(Event, State)).

:- begin_tests(picker).

test(every_goal_is_finished_or_cancelled_once,
     [ setup(( tmp_file(picker, Scratch), copy_example(Scratch) )),
       cleanup(delete_directory_and_contents(Scratch)),
       State-Status == idle-exit(143)
     ]) :-
    edited_and_killed(Scratch, Events, Status),
    memberchk(started(base, drive(_, quickly)), Events),
    foldl(follow, Events, idle, State).

:- end_tests(picker).
