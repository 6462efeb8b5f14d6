-- SPDX-License-Identifier: MIT
-- The end of every dump.
CREATE TABLE public.t (
    id bigint DEFAULT public.snowflake_next(),
    made timestamp with time zone GENERATED ALWAYS AS (public.snowflake_time(id)) STORED
);
COPY public.t (id) FROM stdin;
638323408240836615
\.
CREATE INDEX by_time ON public.t USING btree (public.snowflake_time(id));
