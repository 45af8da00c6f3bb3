package problem

// Backups and restores.
var (
	BackupPlaceUnreachable = refusal("backup_place_unreachable", "Backups cannot be stored", "backup",
		"Check backup.to, and for a bucket the AWS credentials of whatever runs the apply.").passing()
	BackupsUnpruned = warning("backups_unpruned", "Earlier backups stay", "backup",
		"The new backup is whole. Allow the deletes, or remove old backups by other means.").passing()
	BackupUnreadable = refusal("backup_unreadable", "The backup cannot be used", "restore",
		`Name a backup as "backup list" prints it, and check it with "backup verify". Nothing was changed.`)
	OtherBackup = refusal("other_backup", "The backup is another cluster's", "restore",
		"Name one of this cluster's, or restore this one from a new state on bare machines.")
	RestoreDoesNotFit = refusal("restore_does_not_fit", "The data does not fit the configuration", "restore",
		"Restore with the package and the settings that the data had, and change them in a later apply.")
	ControllerMayRun = refusal("controller_may_run", "A controller might go on with the old data", "hosts",
		`A restore stops every controller first. Bring this one within reach, or make sure that its machine stays off and give it state = "lost".`)
	RemovalInRestore = refusal("removal_in_restore", "A removal cannot be part of a restore", "hosts.state",
		`Make it present and remove it afterwards, or shut its machine down and give it state = "lost".`)
	NoSurvivor = refusal("no_survivor", "from_host has no data to recover from", "restore",
		"Give the key of a present controller that has its etcd data, or restore from a backup.")
	QuorumHolds = refusal("quorum_holds", "etcd has its quorum", "restore",
		`Take restore out. A controller that is gone only needs state = "lost".`)
	NewerData = refusal("newer_data", "Another controller may have newer data", "restore",
		`Name that one in from_host, or shut it down and give it state = "lost".`)
	RestoreNeedsHosts = refusal("restore_needs_hosts", "A restore needs a live plan", "restore", `Plan with drift_detection = "live".`)
	RestoreUnfinished = refusal("restore_unfinished", "A restore has not finished", "restore",
		"Put restore back and apply, which finishes it, or state another.")
	RestoreLoses = warning("restore_loses", "This apply replaces the cluster's data", "restore",
		"Each controller's present data is set aside under /var/lib/cargoship/snapshots. Volumes are not touched.").passing()
	RestoreDone = warning("restore_done", "This restore has been done already", "restore",
		"It is not done again. To ask for that, take restore out, apply, and put it back.").passing()
	InheritedSettings = warning("inherited_settings", "The backup is of a cluster that was made by other means", "restore",
		"State in engine_config whatever its controllers were set up with.").passing()
	RevisionsGoBack = warning("revisions_go_back", "The cluster's revisions go back", "restore",
		"Restart the pods that watch the API, such as operators and network plugins, or they may miss changes.").passing()
)
