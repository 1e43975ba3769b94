CREATE TABLE `accounts` (
	`id` text PRIMARY KEY NOT NULL,
	`username` text NOT NULL,
	`role` text NOT NULL,
	`password_hash` text,
	`created_at` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `accounts_username_unique` ON `accounts` (`username`);--> statement-breakpoint
CREATE TABLE `api_keys` (
	`id` text PRIMARY KEY NOT NULL,
	`account_id` text NOT NULL,
	`secret_hash` text NOT NULL,
	`label` text NOT NULL,
	`created_at` text NOT NULL,
	`revoked_at` text,
	`retry_key` text,
	`retry_body_hash` text,
	FOREIGN KEY (`account_id`) REFERENCES `accounts`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `api_keys_secret_hash_unique` ON `api_keys` (`secret_hash`);--> statement-breakpoint
CREATE UNIQUE INDEX `api_keys_retry_key_unique` ON `api_keys` (`retry_key`);--> statement-breakpoint
CREATE INDEX `api_keys_by_account` ON `api_keys` (`account_id`,`created_at`,`id`);--> statement-breakpoint
CREATE TABLE `notes` (
	`id` text PRIMARY KEY NOT NULL,
	`run_id` text NOT NULL,
	`label` text NOT NULL,
	`note` text NOT NULL,
	`action_sequence` integer,
	`author` text NOT NULL,
	`created_at` text NOT NULL,
	`retry_key` text,
	`retry_body_hash` text,
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `notes_retry_key_unique` ON `notes` (`retry_key`);--> statement-breakpoint
CREATE INDEX `notes_by_run` ON `notes` (`run_id`,`created_at`);--> statement-breakpoint
CREATE TABLE `run_retries` (
	`run_id` text PRIMARY KEY NOT NULL,
	`records` text NOT NULL,
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `runs` (
	`id` text PRIMARY KEY NOT NULL,
	`account_id` text NOT NULL,
	`key_id` text NOT NULL,
	`scenario_id` text NOT NULL,
	`scenario_revision` text NOT NULL,
	`scenario_build` text NOT NULL,
	`environment` text NOT NULL,
	`task_id` text NOT NULL,
	`max_actions` integer NOT NULL,
	`participant_code` text,
	`episode_kind` text NOT NULL,
	`agent_metadata` text NOT NULL,
	`config_label` text,
	`settings` text NOT NULL,
	`origin` text NOT NULL,
	`trial_set_id` text,
	`trial` integer,
	`parent_id` text,
	`forked_at` integer,
	`started_at` text NOT NULL,
	`expires_at` text NOT NULL,
	`retry_key` text,
	`retry_body_hash` text,
	`status` text NOT NULL,
	`outcome` text NOT NULL,
	`action_count` integer NOT NULL,
	`ended_at` text,
	`sealed_sha256` text,
	`verdict` text,
	`cause_code` text,
	`cause_action` integer,
	`usage` text,
	`diagnosis_version` text,
	FOREIGN KEY (`account_id`) REFERENCES `accounts`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`key_id`) REFERENCES `api_keys`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`trial_set_id`) REFERENCES `trial_sets`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`parent_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `runs_retry_key_unique` ON `runs` (`retry_key`);--> statement-breakpoint
CREATE INDEX `runs_by_account` ON `runs` (`account_id`,`started_at`,`id`);--> statement-breakpoint
CREATE INDEX `runs_by_key` ON `runs` (`key_id`,`started_at`,`id`);--> statement-breakpoint
CREATE INDEX `runs_by_trial_set` ON `runs` (`trial_set_id`,`started_at`,`id`) WHERE trial_set_id is not null;--> statement-breakpoint
CREATE UNIQUE INDEX `one_run_in_each_slot` ON `runs` (`trial_set_id`,`task_id`,`trial`) WHERE trial_set_id is not null and verdict is not 'unscored';--> statement-breakpoint
CREATE INDEX `forks_by_parent` ON `runs` (`parent_id`) WHERE parent_id is not null;--> statement-breakpoint
CREATE INDEX `active_runs_by_key` ON `runs` (`key_id`) WHERE status = 'active';--> statement-breakpoint
CREATE TABLE `sessions` (
	`token_hash` text PRIMARY KEY NOT NULL,
	`account_id` text NOT NULL,
	`expires_at` text NOT NULL,
	FOREIGN KEY (`account_id`) REFERENCES `accounts`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `sessions_by_account` ON `sessions` (`account_id`);--> statement-breakpoint
CREATE TABLE `sign_in_attempts` (
	`subject_hash` text PRIMARY KEY NOT NULL,
	`count` integer NOT NULL,
	`resets_at` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `sign_in_attempts_by_reset` ON `sign_in_attempts` (`resets_at`);--> statement-breakpoint
CREATE TABLE `trace_chunks` (
	`run_id` text NOT NULL,
	`position` integer NOT NULL,
	`bytes` blob NOT NULL,
	PRIMARY KEY(`run_id`, `position`),
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `trial_sets` (
	`id` text PRIMARY KEY NOT NULL,
	`account_id` text NOT NULL,
	`key_id` text NOT NULL,
	`label` text NOT NULL,
	`scenario` text NOT NULL,
	`trials` integer NOT NULL,
	`task_ids` text NOT NULL,
	`max_actions` integer NOT NULL,
	`agent_metadata` text NOT NULL,
	`settings` text NOT NULL,
	`origin` text NOT NULL,
	`created_at` text NOT NULL,
	`expires_at` text NOT NULL,
	`retry_key` text,
	`retry_body_hash` text,
	FOREIGN KEY (`account_id`) REFERENCES `accounts`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`key_id`) REFERENCES `api_keys`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `trial_sets_retry_key_unique` ON `trial_sets` (`retry_key`);--> statement-breakpoint
CREATE INDEX `trial_sets_by_account` ON `trial_sets` (`account_id`,`created_at`,`id`);--> statement-breakpoint
CREATE INDEX `trial_sets_by_key` ON `trial_sets` (`key_id`,`created_at`,`id`);