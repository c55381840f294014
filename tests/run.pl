:- module(bt_test_runner, []).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(filesex),
              [copy_directory/2, delete_directory_and_contents/1, directory_file_path/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(main), [main/0]).
:- use_module(library(process), [process_create/3, process_kill/2, process_wait/2]).
:- use_module(library(readutil), [read_file_to_string/3]).
:- use_module(library(thread), [concurrent/3]).
:- use_module(library(time), [call_with_time_limit/2]).
:- use_module(runner/counts, [add_counts/3, print_counts/1, read_counts/2]).

/** <module> Run the Prolog tests, the manual's examples and examples/

    swipl tests/run.pl [-- FILE ...]

Without a FILE it runs them all. Each file gets a process of its own, so that a crash or a stray
hook clause cannot reach another. Pages and examples run in a scratch directory.
*/

:- initialization(main, main).

processes(2).
seconds_for_a_file(900).

main(Arguments) :-
    files(Arguments, Files),
    maplist(job, Files, Jobs, Counts),
    processes(Processes),
    concurrent(Processes, Jobs, []),
    foldl(add_counts, Counts, counts(0, 0, 0), Total),
    print_counts(Total),
    (   Total = counts(_, 0, _)
    ->  true
    ;   halt(1)
    ).

% The name is made before the threads start: tmp_file/2 may fail if two make its first call at once.
job(File, run_file(File, Scratch, Counts), Counts) :-
    tmp_file(bt_test, Scratch).

files([], Files) :-
    !,
    findall(File,
            ( member(Pattern,
                     ['tests/prolog/test_*.pl', 'README.md', 'docs/*.md', 'examples/*.pl']),
              checkout_path(Pattern, Path),
              expand_file_name(Path, Matches),
              member(File, Matches),
              exists_file(File)
            ),
            Files).
files(Arguments, Files) :-
    maplist(absolute_file_name, Arguments, Files).

checkout_path(Relative, Path) :-
    module_property(bt_test_runner, file(Here)),
    file_directory_name(Here, Tests),
    file_directory_name(Tests, Checkout),
    atomic_list_concat([Checkout, Relative], /, Path).

run_file(File, Scratch, Counts) :-
    file_kind(File, Kind),
    get_time(Start),
    setup_call_cleanup(make_directory(Scratch),
                       run_in(Scratch, Kind, File, Status, Output),
                       delete_directory_and_contents(Scratch)),
    get_time(End),
    Seconds is End - Start,
    outcome(Kind, Status, Output, Counts),
    with_mutex(bt_test_runner, report(File, Status, Output, Counts, Seconds)).

file_kind(File, page) :-
    file_name_extension(_, md, File),
    !.
file_kind(File, plunit) :-
    file_base_name(File, Name),
    sub_atom(Name, 0, _, _, test_),
    !.
file_kind(_, example).

run_in(Scratch, Kind, File, Status, Output) :-
    prepare(Kind, File, Scratch, Directory, Arguments),
    directory_file_path(Scratch, '.output', Log),
    setup_call_cleanup(open(Log, write, Stream),
                       swipl(Arguments, Directory, Stream, Status),
                       close(Stream)),
    read_file_to_string(Log, Output, [encoding(utf8)]).

prepare(plunit, File, _, Checkout, ['-g', run_plunit_file, '-t', halt, Script, '--', File]) :-
    checkout_path('.', Checkout),
    checkout_path('tests/runner/plunit_file.pl', Script).
prepare(page, File, Scratch, Scratch, ['-g', run_page, '-t', halt, Script, '--', File]) :-
    checkout_path('tests/runner/page.pl', Script),
    checkout_path(examples, Examples),
    directory_file_path(Scratch, examples, Copy),
    copy_directory(Examples, Copy).
prepare(example, File, Scratch, Scratch,
        ['--on-error=status', '--on-warning=status', '-t', halt, File]).

swipl(Arguments, Directory, Log, Status) :-
    current_prolog_flag(executable, Swipl),
    checkout_path(prolog, Library),
    atom_concat('library=', Library, SearchPath),
    append(['-f', none, '--no-packs', '-p', SearchPath], Arguments, Argv),
    process_create(Swipl, Argv,
                   [ cwd(Directory), stdin(null), stdout(stream(Log)), stderr(stream(Log)),
                     process(Process)
                   ]),
    seconds_for_a_file(Limit),
    catch(call_with_time_limit(Limit, process_wait(Process, Status)),
          time_limit_exceeded,
          ( process_kill(Process, kill),
            process_wait(Process, _),
            Status = timeout
          )).

% A process that does not exit cleanly is a failure, whatever it counted before.
outcome(example, exit(0), _, counts(1, 0, 0)) :-
    !.
outcome(_, exit(0), Output, Counts) :-
    read_counts(Output, Counts),
    !.
outcome(_, _, _, counts(0, 1, 0)).

report(File, Status, Output, counts(Passed, Failed, Skipped), Seconds) :-
    checkout_path('', Checkout),
    (   atom_concat(Checkout, Name, File)
    ->  true
    ;   Name = File
    ),
    (   Failed =:= 0
    ->  format("ok    ~w~t~48| ~t~d~54| passed ~t~1f~68| s~n", [Name, Passed, Seconds]),
        report_skipped(Skipped, Output)
    ;   format("FAIL  ~w (~w)~n~w~n", [Name, Status, Output])
    ),
    flush_output.

report_skipped(0, _) :-
    !.
report_skipped(_, Output) :-
    split_string(Output, "\n", "", Lines),
    forall(( member(Line, Lines), string_concat("skipped ", _, Line) ),
           format("      ~w~n", [Line])).
