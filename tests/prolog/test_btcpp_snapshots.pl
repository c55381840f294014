:- module(test_btcpp_snapshots, []).
:- use_module(library(lists), [member/2]).
:- use_module(library(plunit)).
:- use_module(support/btcpp_replay).

released(Case, Done, Snapshot) :-
    recorded_cases(Recorded),
    absolute_file_name('btcpp_snapshots.txt', File, [relative_to(Recorded)]),
    read_cases(Recorded, Cases),
    read_cases(File, Terms),
    member(snapshot(Id, Done, Snapshot), Terms),
    Case = case(Id, _, _, _),
    once(( member(Case, Terms) ; member(Case, Cases) )).

:- begin_tests(btcpp_snapshots).

test(released_snapshots_go_on_as_they_did, Differing == []) :-
    findall(Id,
            ( released(Case, Done, Snapshot),
              arg(1, Case, Id),
              Id \== format_3,
              \+ play_from(Snapshot, Done, Case, Same, Same)
            ),
            Differing).

% Version 0.1 failed in the tick in which F succeeds, since its RoundRobin did not wrap round.
test(a_released_snapshot_of_format_3_goes_on_as_in_humble,
     Ticks == [ ['B', 'C', 'D']-running, ['D', 'C', 'E']-running, ['E', 'C']-failure,
                ['C', 'F', 'C', 'D']-running, ['D', 'C']-failure, ['C', 'E']-running
              ]) :-
    Case = case(format_3, _, _, _),
    once(released(Case, Done, Snapshot)),
    play_from(Snapshot, Done, Case, _, Ticks).

:- end_tests(btcpp_snapshots).
