:- module(viewer_patience,
          [ begin_patience/0,
            end_patience/0
          ]).
:- use_module(library(prolog_wrap), [unwrap_predicate/2, wrap_predicate/4]).
:- use_module('../../../prolog/behavior_trees/viewer/session', []).

/** <module> Let the viewer wait a minute for a page

It gives a page a few seconds to renew a pause or to fetch its last ticks. On a loaded machine a
browser can take longer, and a test of what the page then shows must not depend on that.
*/

limit(seconds_until_a_page_is_gone).
limit(seconds_to_wait_for_pages).

begin_patience :-
    forall(( limit(Name), Head =.. [Name, Seconds] ),
           wrap_predicate(bt_viewer_session:Head, patience, _, Seconds = 60)).

end_patience :-
    forall(limit(Name), unwrap_predicate(bt_viewer_session:Name/1, patience)).
