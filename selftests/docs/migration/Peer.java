// SPDX-License-Identifier: GPL-2.0-only

import cn.hutool.core.lang.Snowflake;
import java.util.Scanner;

/** As peer.go, for Hutool, whose machine id is DATACENTER:WORKER. */
public final class Peer {
    private Peer() {
    }

    public static void main(String[] args) {
        StringBuilder out = new StringBuilder();

        if (args[0].equals("make")) {
            String[] pair = args[1].split(":");
            Snowflake flake = new Snowflake(Long.parseLong(pair[1]), Long.parseLong(pair[0]));
            for (int left = Integer.parseInt(args[2]); left > 0; left--) {
                out.append(flake.nextId()).append(',').append(System.currentTimeMillis()).append('\n');
            }
        } else {
            Snowflake flake = new Snowflake(0, 0);
            for (Scanner in = new Scanner(System.in); in.hasNextLine();) {
                long id = Long.parseLong(in.nextLine());
                out.append(flake.getGenerateDateTime(id)).append(' ').append(flake.getDataCenterId(id))
                    .append(':').append(flake.getWorkerId(id)).append('\n');
            }
        }
        System.out.print(out);
    }
}
